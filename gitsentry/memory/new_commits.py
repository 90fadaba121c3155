"""Making commits searchable as they are made, by following HEAD's reflog.

A post-commit hook would slow every commit, and most are never searched for.
"""

import os
import time

from gitsentry.base.state import State, file_name
from gitsentry.memory.sources.git_log import commit_id, read_commits
from gitsentry.project import Project

MOST = 500  # entries of the reflog
_MAKES = ("commit:", "commit (initial)", "commit (amend)", "revert:", "cherry-pick:")


def start_following(project: Project) -> None:
    """Earlier commits are left to `import --git-log`."""
    if "since" not in _state(project).read():
        with _state(project).edit() as state:
            state.setdefault("since", int(time.time()))
            state.setdefault("known", project.repo.resolve("HEAD"))


def add_new_commits(project: Project) -> int:
    """It costs a few file look-ups unless git has done something since."""
    if project.is_global:
        return 0
    state, stamp = _state(project), project.repo.stamp()
    if "since" not in (seen := state.read()) or seen.get("stamp") == stamp:
        return 0
    with state.edit() as seen:
        now, made = int(time.time()), _made_since(project, seen["since"])
        made.pop(seen.get("known") or "", None)
        stored = project.catalog.get_many(map(commit_id, made))
        fresh = [commit for commit in reversed(made) if commit_id(commit) not in stored]
        records = []
        for record in read_commits(project.repo, fresh):
            # With a version it stays on the user's machines: the commit may never be pushed.
            data = {**record.data, "v": 1}
            if amended := made[record.commit]:
                data["supersedes"] = [commit_id(amended)]
            records.append(record._replace(data=data))
        project.ledger.extend(records)
        seen.update(since=now - 1, stamp=stamp)
    return len(records)


def _made_since(project: Project, since: int) -> dict[str, str]:
    """Newest first: a commit -> the one that it amends, if any."""
    log = ("log", "-g", f"-n{MOST}", "--no-show-signature", "--date=unix", "--format=%H %gd %gs")
    output = project.repo.text(*log, "HEAD", "--", ok=(0, 128))
    entries = [[*line.split(" ", 2), ""][:3] for line in output.split("\n") if "@{" in line]
    before = [commit for commit, _, _ in entries[1:]]
    return {
        commit: previous if action.startswith("commit (amend)") else ""
        for (commit, when, action), previous in zip(entries, [*before, ""], strict=False)
        if action.startswith(_MAKES) and int(when.partition("{")[2][:-1]) >= since
    }


def _state(project: Project) -> State:
    name = file_name(project.repo.worktree or "main-worktree")
    return State(os.path.join(project.home, "state", f"commits-{name}.json"))
