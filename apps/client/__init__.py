"""The contributor's side of the API, for a program. It does not know Django."""
