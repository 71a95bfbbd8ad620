"""What the Numba kernels share: how they are compiled, their array types and their helpers."""
