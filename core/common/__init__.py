"""General-purpose types and utilities that do not depend on face recognition."""
