"""Writers that deliver events to other programs."""
