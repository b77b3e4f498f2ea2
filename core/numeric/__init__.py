"""Numeric infrastructure: JIT compilation, SIMD intrinsics and image pyramids."""
