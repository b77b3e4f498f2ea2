"""The Attendance tab: who is here, the log, hours and the audit trail."""
