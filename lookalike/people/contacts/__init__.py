"""Emails and phones: their normal spelling, their other forms, their keyed hashes, and who has them."""
