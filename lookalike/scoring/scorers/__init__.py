"""The scorers, one to a file. `interface.py` says what a scorer is, and how to add one."""
