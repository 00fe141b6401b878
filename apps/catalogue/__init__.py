"""BeeHub: what public projects have published, for anyone to read, try and reuse."""
