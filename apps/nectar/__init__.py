"""The ledger of what work has earned, and its pages. apps/merit has the rules."""
