"""What guards' verdicts are worth, as the site and its auditors work it out."""
