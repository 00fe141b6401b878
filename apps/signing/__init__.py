"""Contributors' keys, what they sign, and a client of the signed API. docs/identity.md gives the formats."""
