"""The signed, hash-chained log of how each project was built and governed."""
