"""The way in for volunteers, with or without an account."""
