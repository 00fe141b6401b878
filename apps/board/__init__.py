"""What a project has found out, for its later cards."""
