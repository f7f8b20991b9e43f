"""Small changes that mend a structure."""
