"""Meshes, seats and gaps: questions to a position, with no time stepping."""
