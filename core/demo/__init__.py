"""A synthetic source and the people who appear in it, built from the bundled images."""
