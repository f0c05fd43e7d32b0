"""The metric bank: one file per family, and the table that lists them."""
