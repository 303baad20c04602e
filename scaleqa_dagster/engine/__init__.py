"""What is redone, in which order and where. It knows nothing of Dagster or of any one asset."""
