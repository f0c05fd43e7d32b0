"""The primitives compiled by numba for this CPU. Nothing here imports torch."""
