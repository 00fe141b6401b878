"""Carries out what a run's rules want, on the person's repository and without changing anything of theirs."""
