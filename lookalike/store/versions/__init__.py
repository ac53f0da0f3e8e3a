"""Bulk data as folders that are written once, and the means to notice a lost or truncated file."""
