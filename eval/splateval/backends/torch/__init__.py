"""The primitives in plain torch: any device, differentiable, and accurate in float32."""
