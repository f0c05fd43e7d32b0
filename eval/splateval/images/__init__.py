"""Turns a pair of files into a checked, prepared pair of arrays."""
