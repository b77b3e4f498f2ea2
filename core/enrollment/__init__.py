"""Selection of one person's face samples from image files, videos or a camera."""
