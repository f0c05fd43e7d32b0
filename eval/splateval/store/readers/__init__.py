"""Reads the result files of splateval and of other programs into one form."""
