"""Answers by case-based reasoning: retrieve, reuse, revise and retain."""
