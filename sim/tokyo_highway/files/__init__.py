"""Reading, checking and saving what people type."""
