"""Agent hosts and git hooks: thin interfaces over the features."""
