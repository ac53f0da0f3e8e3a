"""The options of opt-outs, opt-ins and erasures."""

from lookalike.ingest import MatchOptions


class ChoiceOptions(MatchOptions):
    confirm: bool = False
    """Go on although the list names a large share of the base, or looks like orders."""
    skip_unreadable: bool = False
    """Go on although some rows cannot be read."""
