"""What stands before the first opinion: the court, case numbers, parties, bench and date."""
