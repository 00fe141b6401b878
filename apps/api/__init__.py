"""The REST API and its event streams. It calls what the pages call."""
