"""A person's own data: taking it along on signing in, exporting it and deleting it."""
