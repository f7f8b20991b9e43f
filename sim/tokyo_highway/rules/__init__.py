"""What the physical facts mean. Nothing here knows an engine."""
