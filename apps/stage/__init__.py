"""A run's live page: what it shows at any point of the journal."""
