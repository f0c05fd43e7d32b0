"""Records baselines, and holds new scores against them."""
