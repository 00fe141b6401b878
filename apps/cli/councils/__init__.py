"""What `waggle council` does."""
