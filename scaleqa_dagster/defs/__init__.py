"""Thin Dagster wiring around the pipeline's plain functions."""
