"""The commands, in one file for each subject. Each calls `Workspace`, prints, and returns what --json shows."""
