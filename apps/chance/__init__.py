"""The rules of a draw, which the site and its auditors share."""
