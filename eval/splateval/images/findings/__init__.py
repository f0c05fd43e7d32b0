"""Looks for mechanical slips, such as swapped channels, that spoil the score of a good render."""
