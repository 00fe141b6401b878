"""Email from apps: who has agreed to it, and sending it."""
