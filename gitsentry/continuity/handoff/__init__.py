"""What one agent session leaves for the next."""
