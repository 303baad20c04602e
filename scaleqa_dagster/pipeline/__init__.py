"""What each asset reads and writes in a home, and when it is out of date."""
