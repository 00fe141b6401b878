"""The public site: the home page, the directory, and ways to join or copy a project."""
