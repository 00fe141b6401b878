"""Django's SQLite backend, with writers taking turns."""
