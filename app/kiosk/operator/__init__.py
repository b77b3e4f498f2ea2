"""The PIN-protected operator console: people, approvals, attendance and settings."""
