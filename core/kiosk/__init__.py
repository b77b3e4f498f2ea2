"""The check-in kiosk without its window: the state machine, its flows, and the rules for members and check-ins."""
