"""Reading recent commits from git: each one's message, files and renames."""

from typing import NamedTuple

from gitsentry.git.process import Git, GitError, nul_split

MAX_COMMITS = 5000
MAX_FILES = 30  # a commit that changes more says little about any one, and lists none
# Only renames of unchanged files are followed, which takes no look at any content.
_OPTIONS = (
    *("--stdin", "-r", "-z", "--root", "--always", "--name-status", "-M100%", "--no-color"),
    *("--format=commit %H %B", "--encoding=UTF-8", "--no-show-signature"),
)


class Commit(NamedTuple):
    id: str
    message: str
    paths: list[str]
    renames: list[str]  # old and new names in turn


def recent(git: Git, head: str | None, count: int = MAX_COMMITS) -> list[str]:
    """Newest first."""
    if not head:
        return []
    return git.text("rev-list", "--no-merges", f"--max-count={count}", head, "--").split()


def read_commits(git: Git, ids: list[str]) -> list[Commit]:
    try:
        batch = "".join(f"{id}\n" for id in ids).encode()
        fields = iter(nul_split(git.run("diff-tree", *_OPTIONS, input=batch)) if ids else ())
    except GitError:  # a clone without old trees has no history to offer
        return []
    listed: list[Commit] = []
    for field in fields:
        if (field := field.lstrip("\n")).startswith("commit "):
            _, id, message = field.split(" ", 2)
            listed.append(Commit(id, message, [], []))
        elif field.startswith("R"):
            listed[-1].renames.extend((next(fields), next(fields)))
        elif field:
            listed[-1].paths.append(next(fields))
    return [c._replace(paths=[]) if len(c.paths) > MAX_FILES else c for c in listed]
