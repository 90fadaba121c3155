"""What a session needs to know in its first seconds."""
