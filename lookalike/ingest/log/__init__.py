"""The import log. The tables are what its entries add up to."""
