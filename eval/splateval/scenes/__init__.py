"""Finds scenes, methods and view pairs in folders. Paths only: no pixels, no torch."""
