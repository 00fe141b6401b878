"""Scores from real runs, who stays listed by them, and which parts are due a better version."""
