"""Agent sessions: context health, handoffs, the recorder and the breaker."""
