"""The memory palace: what the gate has found and what cured it, for later cards, and what owners always want."""
