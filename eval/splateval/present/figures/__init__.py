"""Charts and comparison figures, drawn with matplotlib."""
