"""The offline job, which trains all that does not depend on one seed."""
