"""The guided tour: one stage of the two papers at a time, on the live frame."""
