"""The people list, shared by the live window and the kiosk."""
