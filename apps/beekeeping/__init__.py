"""The owners' admin site."""
