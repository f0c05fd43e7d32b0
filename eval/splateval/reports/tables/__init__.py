"""Paper tables."""
