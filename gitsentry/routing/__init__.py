"""Choosing the memories, rules, skills and subagents that a request needs."""
