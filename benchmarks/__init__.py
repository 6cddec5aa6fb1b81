"""Measurements of playglass beside its baselines. Run `python -m benchmarks --help`."""
