"""Search by words, and by meaning where the site has turned that on. `shelves` is the way in."""
