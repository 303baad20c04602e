"""What is worked out across judgments: duplicates, splits, statistics and citations."""
