"""The encoded base on disk, and the search for its best people."""
