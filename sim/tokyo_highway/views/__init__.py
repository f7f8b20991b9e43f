"""Text and pictures, drawn from results and recordings alone."""
