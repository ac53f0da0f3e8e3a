"""The catalog: the database that names the current versions, and the seeds, audiences and exports."""
