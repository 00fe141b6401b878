"""The owner's own access to a live app's records: browsing, correcting, export and import."""
