"""How each role does its work, and the cards that carry it."""
