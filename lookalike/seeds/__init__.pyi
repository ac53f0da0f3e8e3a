from . import filters as filters, live_seeds as live_seeds, seeds as seeds
from .live_seeds import up_to_date as up_to_date
from .options import Filter as Filter, Filters as Filters, RuleOptions as RuleOptions
from .seeds import FEWEST_PEOPLE as FEWEST_PEOPLE, Seed as Seed, hidden_in as hidden_in, members_of as members_of
