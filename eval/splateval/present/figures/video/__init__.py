"""Comparison videos: which pictures follow each other, how a frame looks, and H.264."""
