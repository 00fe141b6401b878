"""Who is in a project: invitations, roles, removal and transfer."""
