"""Standing orders: the rules that a repository declares, and those it gives in prose."""
