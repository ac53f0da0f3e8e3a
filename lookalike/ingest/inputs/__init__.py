"""Splits what a user gave into parts of one table each: the files of a list, a folder or a zip, and frames."""
