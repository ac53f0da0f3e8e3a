"""Matches lists of people, such as seeds, opt-outs and conversions, against the base."""
