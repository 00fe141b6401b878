"""Councils in a project: stored runs, their turns as cards, and what each cost."""
