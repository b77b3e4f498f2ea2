"""Face geometry, landmark localization, alignment, cropping and quality assessment."""
