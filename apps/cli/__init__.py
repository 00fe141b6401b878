"""The waggle command."""
