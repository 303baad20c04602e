"""Checking a draft: its citations, its quotations and the authorities that it leaves out."""
