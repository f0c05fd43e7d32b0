"""The primitives in plain torch: any device, differentiable, and never in need of float64."""
