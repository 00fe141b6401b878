"""The site's half of the bridge: what is to be committed, whom a commit names, and signed receipts."""
