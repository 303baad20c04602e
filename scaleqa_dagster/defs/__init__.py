"""The Dagster definitions: one file for each group of assets, then jobs, automation and resources."""
