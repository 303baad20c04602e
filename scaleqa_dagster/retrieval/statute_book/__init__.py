"""The statutes held: each section with its amendments, the judgments that name it, and finding it."""
