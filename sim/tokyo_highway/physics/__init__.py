"""A step as a pure function from one position to the next, simulated in PyBullet."""
