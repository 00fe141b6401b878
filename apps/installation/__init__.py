"""What a database knows of its installation: the keys that it belongs with, and whether it may act outside."""
