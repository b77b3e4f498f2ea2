"""Turns similarities to the enrolled people into an identity decision, independently of the embedding model."""
