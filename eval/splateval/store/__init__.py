"""Writes and reads stored results. No torch."""
