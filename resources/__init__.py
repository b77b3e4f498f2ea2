"""Trained models, demo images and icons."""

from pathlib import Path

RESOURCE_DIRECTORY = Path(__file__).parent
