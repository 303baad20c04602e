"""Reading statutes: their titles, sections, schedules and amendments."""
