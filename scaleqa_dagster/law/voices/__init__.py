"""Whose words each sentence gives: the court, a party, a lower court, a witness or a quoted text."""
