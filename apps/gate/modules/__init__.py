"""Runs the ES modules of a repository, and their tests, in the sandbox."""
