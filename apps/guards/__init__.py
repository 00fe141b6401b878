"""Other people's checks of a finished Bee."""
