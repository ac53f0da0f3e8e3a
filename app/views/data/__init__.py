"""The Data page, with a file for each of its larger tabs."""
