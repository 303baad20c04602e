"""Where judgments come from: listing rows and their bytes."""
