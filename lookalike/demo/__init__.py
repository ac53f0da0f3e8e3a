"""A generated shop, for trying the product without data of one's own."""

from lookalike.demo.loading import AUDIENCE, SEED, Demo, is_generated, load_demo
from lookalike.demo.removal import remove_demo
from lookalike.demo.shop import DemoOptions, Shop, generate

__all__ = ["AUDIENCE", "SEED", "Demo", "DemoOptions", "Shop", "generate", "is_generated", "load_demo", "remove_demo"]
