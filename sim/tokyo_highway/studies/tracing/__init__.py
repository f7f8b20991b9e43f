"""From marks on a photo to the record of a boxed game."""
