"""Who is who: the registry of people, their contact details and their consent."""
