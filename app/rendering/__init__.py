"""Painting of images, overlays and blocks, shared by all windows and exported images."""
