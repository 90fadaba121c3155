"""`permissions.write` binds an agent that goes back, through a tool or in its shell."""

from gitsentry.base.errors import Refused
from gitsentry.guard.permissions import check_path
from gitsentry.project import Project, current_session, run_by_agent
from gitsentry.savepoints.apply import Check, Restored


def write_check(project: Project, by_agent: bool | None) -> Check | None:
    """With `by_agent` None, the environment tells who asks. A person is not bound."""

    def check(planned: Restored) -> None:
        for path in (*planned.written, *planned.removed):
            if refusal := check_path(project, path, "write"):
                raise Refused(
                    refusal, "Nothing was changed. The user can do this in their own terminal."
                )

    if by_agent is None:
        by_agent = bool(current_session()) or run_by_agent()
    return check if by_agent else None
