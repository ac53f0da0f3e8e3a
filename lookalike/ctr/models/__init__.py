"""The click networks, one to a file, and the layers that they share."""
