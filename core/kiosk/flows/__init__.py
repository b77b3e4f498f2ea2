"""The kiosk's screen sequences, written as generators that the state machine resumes."""
