"""One Alembic revision for each format."""
