"""Frozen data and errors. Nothing here knows an engine or a file."""
