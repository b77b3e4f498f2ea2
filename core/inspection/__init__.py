"""The inspector's models: the intermediate results of one frame and the values derived from them. No Qt."""
