"""The options as keywords, for type checkers and editors. `make schemas` writes this from the options models."""
