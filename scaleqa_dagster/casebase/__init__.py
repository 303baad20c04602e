"""Case records, cases and the hybrid test set."""
