"""Turns what a user gave into a sheet of cells under headers, with one file for each kind of file."""
