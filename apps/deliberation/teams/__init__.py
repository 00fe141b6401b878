"""Emergent teams: experts cast for one brief, who work at once and deliver a document."""
