"""Answers a project's cards with a model service that its owner has set up."""
