"""The judges' opinions: their authors, questions of law, findings, orders and outcome."""
