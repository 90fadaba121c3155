"""What happens in each hook: a module for each moment, ending in its table of steps."""
