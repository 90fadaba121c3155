"""What one session leaves for the next: handoffs, wake, context health and proposals."""
