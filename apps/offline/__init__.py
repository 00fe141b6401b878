"""An app that needs no server, as one HTML file."""
