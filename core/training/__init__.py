"""Training of models from the user's own images."""
