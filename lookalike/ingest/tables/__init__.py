"""The rules of the four tables: what a file adds to the log, and what the log adds up to."""
