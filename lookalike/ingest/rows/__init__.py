"""Reads the rows of a file under its mapping: what all four tables have in common."""
