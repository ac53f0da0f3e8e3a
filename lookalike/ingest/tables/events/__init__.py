"""The rules of events: orders, their statuses, overlapping exports and returns."""
