"""The gate's queue and results, disputes, and the owner's approvals."""
