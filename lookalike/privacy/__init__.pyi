from .choice_lists import (
    ChoicePreview as ChoicePreview,
    ChoiceReport as ChoiceReport,
    preview_choices as preview_choices,
)
from .erasure import ForgetReport as ForgetReport, forget as forget
from .options import ChoiceOptions as ChoiceOptions
from .suppression import opt_in as opt_in, suppress as suppress
