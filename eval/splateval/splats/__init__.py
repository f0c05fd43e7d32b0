"""Gaussian files in, images out. Only `rasterizer` and its kernels load numba."""
