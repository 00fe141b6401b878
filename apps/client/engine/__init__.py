"""The local engine: the AIs that a person lends, and the bee that puts them to work."""
