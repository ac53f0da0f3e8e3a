"""A file or a folder for each page. They call `Workspace`, and compute nothing."""
