"""Format 1, which the first release wrote, is where migrations start. A new catalog is made in today's format."""

revision = "1"
down_revision = None
