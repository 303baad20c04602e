"""Training examples, the training loop and model cards."""
