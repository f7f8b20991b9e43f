"""What the figures are measured on: cases with known answers, and seeded structures, games and readings."""
