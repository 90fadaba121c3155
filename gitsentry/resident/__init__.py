"""The process that stays, one for each repository, so that a hook need not start Python.

`hooks/resident.sh` reads `.git/sentry/resident`, which names an owner-only folder. It claims a slot
there by creating a file with its folder, arguments, environment and input, writes the slot's number
to the pipe `bell`, and reads the answer from the slot's pipe. Only the resident holds that pipe
open for writing, so its death is an end of file, and the hook then does the call itself. A refusal
may then be logged twice.

A hook step puts work off until after the answer with `warm.afterwards`, and asks which files
changed with `workspace.changed_since`. Module state outlives a call, so key a cache on everything
that it reads, the environment included, and bound its size.

Tests run without a resident unless pytest is given `--resident=on`, or `--resident=kills`, which
also kills them at seeded moments.
"""
