"""What a session leaves when it is over: a handoff if it did real work, and a digest."""

import os

from gitsentry.base.text import one_line, some
from gitsentry.brain.record import Record
from gitsentry.changes import timeline
from gitsentry.changes.settle import save_present, settle_changes
from gitsentry.continuity.handoff import position, session_state, write
from gitsentry.continuity.handoff.document import Handoff
from gitsentry.continuity.handoff.pending import REAL_EFFORT
from gitsentry.git.status import status
from gitsentry.project import Project
from gitsentry.recorder import evidence, read
from gitsentry.recorder.model import Call, Summary

MOST_REQUESTS = 20


def close_session(project: Project, source: Summary, reason: str = "session_end") -> None:
    """With another `reason`, this happens later, for a session that could not do it."""
    late = source.last_activity if reason != "session_end" else ""
    if source.prompts or source.calls:
        now = position.left_behind(project.repo, late) if late else status(project.repo)
        handoff = write.gather(project, source, now, late)._replace(session=source.id)
        calls = read.calls(project, source.id, limit=write.CALLS_READ)
        acted = any(call.kind != "read" for call in calls)
        files = [path for c in calls if c.kind == "write" and not c.failed for path in c.paths]
        if acted:
            files += _changed_by(project, source.id)
        if _is_real(project, handoff, calls, bool(files or (acted and handoff.commits))):
            elsewhere = late and now.branch != project.repo.head().branch
            point = calls[-1].savepoint if elsewhere and calls else write.save(project, source.id)
            write.store(project, handoff._replace(reason=reason, savepoint=point, time=late))
        _digest(project, source, handoff, list(dict.fromkeys(files)))
    session_state.update(project, source.id, closed=source.last_activity)


def _changed_by(project: Project, session: str) -> list[str]:
    """Oldest first. What a person changed meanwhile, or git only brought in, is not its work."""
    save_present(project)
    settle_changes(project)
    files = (
        f for change in reversed(timeline.find(project, session=session)) for f in change.files
    )
    return [file.path for file in files if file.manner != "fetched" and not file.ignored]


def _is_real(project: Project, handoff: Handoff, calls: list[Call], changed: bool) -> bool:
    known = session_state.read(project, handoff.session)
    if "finished" in known:
        return write.worked_after(calls, known["finished"]) or bool(known.get("handoff"))
    kept = known.get("handoff") or known.get("tasks") or handoff.decisions
    troubled = handoff.failures or "` failed" in handoff.test
    return bool(changed or kept or troubled or handoff.effort >= REAL_EFFORT)


def _digest(project: Project, source: Summary, handoff: Handoff, files: list[str]) -> None:
    asked = evidence.requests(read.prompts(project, source.id))
    if not asked and not files:
        return
    half = MOST_REQUESTS // 2
    kept = asked[:half] + asked[half:][-half:]
    parts = {
        "Asked": " | ".join(one_line(request, 300) for request in kept),
        "Changed": some(files, 15),
        "Committed": "; ".join(handoff.commits),
        "Failed": "; ".join(handoff.failures),
        "Last test": handoff.test,
        "Outcome": handoff.last_message,
    }
    earlier = session_state.read(project, source.id).get("digest")
    data = {"v": 1, "host": source.host, "branch": handoff.branch}
    record = Record(
        "digest",
        "\n".join(f"{label}: {text}" for label, text in parts.items() if text),
        time=source.last_activity,
        session=source.id,
        files=tuple(path for path in files if not os.path.isabs(path))[: write.MOST_FILES],
        commit=handoff.commit,
        data=data | ({"supersedes": [earlier]} if earlier else {}),
    )
    session_state.update(project, source.id, digest=project.ledger.append(record).id)
