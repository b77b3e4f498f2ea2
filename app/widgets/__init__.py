"""Widgets shared by all windows. They display text as plain text, never as HTML."""
