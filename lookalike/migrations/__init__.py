"""Brings a workspace of an earlier format to today's. The store runs it by name, through Alembic."""
