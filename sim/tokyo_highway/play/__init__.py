"""The jobs that users call."""
