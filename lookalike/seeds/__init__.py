"""Lists and rules: who is in a seed."""
