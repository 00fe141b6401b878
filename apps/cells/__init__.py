"""Units of work, the cards that hand them out, and the answers that come back."""
