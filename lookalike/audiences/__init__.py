"""Who is chosen from a ranking: eligibility, bands and holdouts."""
