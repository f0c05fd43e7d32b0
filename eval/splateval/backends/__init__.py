"""Primitives that metrics are built from: in plain torch, and compiled for the CPU."""
