"""The client of the job queue and of its schedules. Workers live in `jobs/`."""
