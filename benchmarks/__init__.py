"""Measures the figures in the docs. See `python -m benchmarks --help`."""
