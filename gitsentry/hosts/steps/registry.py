"""The steps of each event, in order. A hook loads only those of its own event."""

from gitsentry.base.events import EventKind
from gitsentry.hosts.steps.step import AgentSteps, GitSteps


def agent_steps(kind: EventKind) -> AgentSteps:
    match kind:
        case "before_tool":
            from gitsentry.hosts.steps import before_tool

            return before_tool.STEPS
        case "after_tool":
            from gitsentry.hosts.steps import after_tool

            return after_tool.STEPS
        case "after_batch":
            from gitsentry.hosts.steps import after_batch

            return after_batch.STEPS
        case "prompt":
            from gitsentry.hosts.steps import prompt

            return prompt.STEPS
        case "notification":
            from gitsentry.hosts.steps import secrecy

            return {"secrets": secrecy.hold_notification}
        case "session_start":
            from gitsentry.hosts.steps import session_start

            return session_start.STEPS
        case "turn_end" | "subagent_end" | "before_compact" | "session_end":
            from gitsentry.hosts.steps import endings

            return endings.STEPS[kind]


def git_steps(name: str) -> GitSteps:
    """`name` is the hook's, as git spells it."""
    if name == "commit-msg":
        from gitsentry.hosts.steps import commit_message

        return commit_message.STEPS
    from gitsentry.hosts.steps import git_history

    return git_history.STEPS.get(name, {})
