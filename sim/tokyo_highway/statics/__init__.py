"""Static equilibrium with friction, as linear programs over a position. Nothing here simulates."""
