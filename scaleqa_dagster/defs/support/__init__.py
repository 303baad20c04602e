"""What the assets and the automation share: the cache, checks, partitions, and what Dagster is told."""
