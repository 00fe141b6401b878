"""Where each project stands, and the live pages that show it."""
