"""Moved to metrics/weights.py."""

from splateval.metrics import weights
from splateval.metrics.weights import fetch_weights as fetch_weights

FILES = {net: weights.FILES[net] for net in ("alex", "squeeze", "inception")}
