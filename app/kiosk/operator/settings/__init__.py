"""The Settings tab: the station, visitors, the camera, the notice and backups."""
