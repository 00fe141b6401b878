"""What owners decided, and why."""
