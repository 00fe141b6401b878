"""What the engine serves on loopback: the person's own page, and their OpenAI-compatible endpoint."""
