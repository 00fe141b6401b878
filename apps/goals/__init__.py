"""Big goals: features, and the splits that make them."""
