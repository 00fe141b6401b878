"""Repository cells: work on files that a member has pinned from their own clone."""
