"""Emergent teams as stored runs: their Skills and tools, a person's acts, and the document."""
