"""What a shell command would run, worked out without running it."""
