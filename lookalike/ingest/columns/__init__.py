"""Decides what a sheet's headers mean."""
