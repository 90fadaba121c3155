"""Judging what an agent is about to do: save what can be saved, ask about the rest."""
