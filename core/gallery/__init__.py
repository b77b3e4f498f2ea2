"""The database of enrolled people and kiosk records, with its descriptor cache, migrations and archives."""
