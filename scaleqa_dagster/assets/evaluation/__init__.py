"""The metrics, figures and report on the test judgments."""
