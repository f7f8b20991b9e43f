"""Running scenarios and playing games."""
