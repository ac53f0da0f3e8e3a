"""The kinds of database: how each is read without writing to it, and how a table in it is filled."""
