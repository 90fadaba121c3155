"""How full an agent's context is, and what to do about it."""
