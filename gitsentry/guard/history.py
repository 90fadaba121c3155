"""In git's own hooks: weighing a commit, and keeping what a rebase, push or deletion would lose."""

from gitsentry.base.events import Answer
from gitsentry.base.text import some
from gitsentry.brain.record import Record
from gitsentry.guard.effects.effect import STASHES
from gitsentry.guard.exposure import commits
from gitsentry.guard.risk import staged_risk
from gitsentry.guard.safety import OLD_REFS, REFS, migrate, pin, switch
from gitsentry.guard.settings import THRESHOLD
from gitsentry.project import Project, current_session
from gitsentry.savepoints.checkpoint import checkpoint

REBASE, REMOTE_LOSS = 8, 9  # as the same commands score in an agent's shell


def before_commit(project: Project, answer: Answer) -> None:
    risk = staged_risk(project, floor=project.settings.get(THRESHOLD))
    if risk.score >= project.settings.get(THRESHOLD) and (head := project.repo.resolve("HEAD")):
        _report(project, answer, risk.score, f"this commit {'; '.join(risk.reasons[:3])}", head, [])
        if moved := switch(project):
            answer.notices.append(f"gitsentry: {moved}")


def before_rebase(project: Project, answer: Answer, upstream: str, branch: str) -> None:
    repo = project.repo
    tip = repo.resolve((branch or "HEAD") + "^{commit}")
    # A branch with no commits of its own is only fast-forwarded.
    if tip and not (upstream != "--root" and _contains(project, upstream, tip)):
        _pin(project, answer, REBASE, "a rebase rewrites commits", [tip])


def before_push(project: Project, answer: Answer, updates: str) -> None:
    """`updates` has git's lines: local ref and commit, remote ref and commit."""
    pushed = [line.rsplit(" ", 3)[1:] for line in updates.splitlines()]
    migrate(project.repo)
    if private := [
        r for ours, r, _ in pushed if r.startswith((REFS, OLD_REFS)) and ours.strip("0")
    ]:
        answer.deny(_stay_private(project, private))
        return
    for ours, ref, theirs in pushed:
        if not theirs.strip("0") or (ours.strip("0") and _contains(project, ours, theirs)):
            continue
        what = f"this push {'overwrites' if ours.strip('0') else 'deletes'} {ref} on the remote"
        if known := project.repo.resolve(theirs + "^{commit}"):
            _pin(project, answer, REMOTE_LOSS, what, [known])
        else:
            answer.notices.append(
                f"gitsentry: if forced, {what}; "
                f"its tip {theirs[:12]} was never fetched, so it cannot be saved."
            )


def _stay_private(project: Project, refs: list[str]) -> str:
    names = [ref.removeprefix("refs/").removeprefix("heads/") for ref in refs]
    if not refs[0].startswith(OLD_REFS):
        remedy = f"Use `git push --all`, or first delete each: `git update-ref -d {refs[0]}`."
    elif project.repo.resolve(refs[0]):
        remedy = f"To publish it, give it a name of your own: `git branch -m {names[0]} NAME`."
    else:
        remedy = "They have now moved to where `git push --all` does not see them: push again."
    return (
        f"gitsentry: this push would publish discarded commits, on the safety branch "
        f"{some(names, 3)}. {remedy}"
    )


def before_deletion(project: Project, updates: str) -> None:
    """`updates` has git's lines: old commit, new commit, ref."""
    lines = [line.split(" ", 2) for line in updates.splitlines()]
    refs = [ref for _, new, ref in lines if not new.strip("0") and not ref.startswith(OLD_REFS)]
    refs = [ref for ref in refs if ref == "refs/stash" or ref.startswith("refs/heads/")]
    names = [*refs, *([STASHES] if "refs/stash" in refs else [])]
    if keep := commits(project.repo, names):
        message = f"before deleting {some(refs)}"
        checkpoint(
            project,
            reason="risk",
            message=message,
            session=current_session(),
            keep=keep,
            risky=True,
        )


def _contains(project: Project, tip: str, commit: str) -> bool:
    beyond = project.repo.start("merge-base", "--is-ancestor", "--end-of-options", commit, tip)
    beyond.finish(ok=(0, 1, 128))
    return beyond.process.returncode == 0


def _pin(project: Project, answer: Answer, score: int, reason: str, tips: list[str]) -> None:
    if score >= project.settings.get(THRESHOLD):
        _report(project, answer, score, reason, tips[0], pin(project, project.repo, tips))


def _report(
    project: Project, answer: Answer, score: int, reason: str, commit: str, branches: list[str]
) -> None:
    kept = f" Safety branch: {some(branches)}." if branches else ""
    answer.notices.append(f"gitsentry: risk {score} of 10: {reason}.{kept}")
    data = {"action": "save", "score": score, "branches": branches}
    project.ledger.append(
        Record("risk", reason, session=current_session(), tags=("guard",), commit=commit, data=data)
    )
