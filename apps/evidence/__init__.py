"""What the site gives an auditor: its seals, its live state, and exports of its chains."""
