"""The tenant: a project, its members, and the scope that every query needs."""
