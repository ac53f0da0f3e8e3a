"""Exports as files: one, a batch or a download, and the log of them."""
