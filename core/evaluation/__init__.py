"""Measures a recognizer: its error rates on a directory of labeled people, and its time per frame."""
