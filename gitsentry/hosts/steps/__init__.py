"""What each feature does in a hook.

A step is a module with one function for each event it wants, named after the event:
`before_tool(project, event, answer)` for agents, `pre_commit(project, hook, answer)` for git.
Every hook imports every step, so a step imports its feature inside those functions.
"""

# Steps that can refuse a call come before those that prepare for it.
ORDER = (
    "breaker",
    "secrets",
    "orders",
    "guard",
    "savepoints",
    "continuity",
    "memory",
    "sync",
    "plugins",
)
