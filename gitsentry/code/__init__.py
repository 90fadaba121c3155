"""The code map: symbols, references and history, and the way from a task to its files."""
