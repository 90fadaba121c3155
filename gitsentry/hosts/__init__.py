"""Agent hosts and git hooks: thin interfaces over the features.

A new host is an `Adapter` listed in `agent_hook.py`, with its files described in `setup/hosts.py`.

Claude Code runs three hooks around a call, and each is needed: one judges and saves, one hides
secrets in the output and saves what the call left, and the one after the batch alone hears of an
edit that failed or was refused. Gemini CLI's `PreCompress` is not used, as it fires on every turn.
"""
