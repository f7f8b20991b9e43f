"""One function for each measured table in docs/accuracy.md and docs/speed.md."""
