"""Whether pieces rest or start to move, and with which forces. `settle` decides, and nothing simulates."""
