"""The casebase, and the hybrid test set that is made from it."""
