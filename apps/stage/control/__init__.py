"""Mission Control: a repair run's page, on the person's own machine. It uses Django's templates, and no models."""
