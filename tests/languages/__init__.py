"""Catalogues, and the checks that nothing is left in English. `python -m tests.languages` refreshes them."""
