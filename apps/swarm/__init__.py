"""The pipeline from a sentence to a release, and its pages."""
