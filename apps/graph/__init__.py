"""The knowledge graph. It has no tables: every node and edge is derived, when asked for, from what others keep."""
