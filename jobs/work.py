from .handlers import do as do
