from .loading import SEED as SEED, Demo as Demo, is_generated as is_generated, load_demo as load_demo
from .options import DemoOptions as DemoOptions
from .removal import remove_demo as remove_demo
from .shop import Shop as Shop, generate as generate
