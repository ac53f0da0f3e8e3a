"""Turns impressions into the batches that click networks read."""
