"""The code map's steps. None of them builds the index."""

from gitsentry.base.events import Answer, Event, Tool
from gitsentry.code.settings import is_automatic
from gitsentry.code.store import is_behind
from gitsentry.guard.permissions import may_read
from gitsentry.memory.settings import INJECT
from gitsentry.project import Project
from gitsentry.routing.code_lines import partner_hint
from gitsentry.routing.delivery import Context
from gitsentry.shell.git_call import subcommand
from gitsentry.shell.walk import trace


def index_soon(project: Project, event: Event, answer: Answer) -> None:
    if event.source != "compact" and is_automatic(project) and is_behind(project):
        project.maintain_soon()  # while the person types


def tell_of_partners(project: Project, event: Event, tool: Tool, answer: Answer) -> None:
    if answer.decision == "deny" or not is_automatic(project) or not project.settings.get(INJECT):
        return
    calls = trace(tool.command, event.cwd, tool.dialect).calls
    verbs = [subcommand(call) for call in calls if call.program == "git"]
    for verb, args, folder in verbs:
        if verb == "commit" and project.repo.relative(folder) is not None:
            adds = any(other in ("add", "stage", "rm", "mv") for other, _, _ in verbs)
            hint = partner_hint(
                project,
                Context(project, event.session, event.agent),
                may_read(project),
                staged_only=not (adds or args.operands or args.has("-a --all")),
                amending=args.has("--amend"),
            )
            answer.context.extend(filter(None, [hint]))
            return
