"""Memory on real sessions: finding them, silence and delivery, lessons, tokens and import speed.

    python -m benchmarks.sessions PROJECT OTHER [--only NAME]...

Both are git repositories with the branch `entire/checkpoints/v1`, which holds agents'
transcripts. PROJECT fills the brain, and OTHER gives the prompts that have nothing to do with it.
The notes and their requests were written by a model. GITSENTRY_MODEL_DIR keeps the model.
"""

import argparse
import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

from benchmarks.real_sessions import Corpus, transcript_folder, typed
from benchmarks.recall_quality import scratch_with_model
from benchmarks.timing import peer, race, report, report_ratio, run
from gitsentry import Brain
from gitsentry.base.events import Event
from gitsentry.hosts.pipeline import answer_agent
from gitsentry.project import Project
from gitsentry.recorder import read

NOTES = Path(__file__).with_name("routing_data") / "notes.txt"
BARE = "import json, sys\nfor f in sys.argv[1:]:\n for line in open(f, 'rb'): json.loads(line)"


def new_repository(root: Path) -> Path:
    root.mkdir()
    run("git", "init", "-q", cwd=root)
    return root


def finding(folder: Path, corpus: Corpus) -> None:
    corpus.install(root := new_repository(folder / "finding"), without_subjects=True)
    run("git", "sentry", "import", "--sessions", cwd=root)
    first = top = 0
    with Brain.open(root) as brain:
        for subject, sessions in corpus.commits.items():
            found = [hit.record.session for hit in brain.recall(subject, 5)]
            first += not sessions.isdisjoint(found[:1])
            top += not sessions.isdisjoint(found)
    total = len(corpus.commits)
    what = f"A commit's session in the top 5, {total} commits, {len(corpus.transcripts)} sessions"
    report(what, f"{top / total:.0%} (first: {first / total:.0%})", "≥ 80%")


def injected(root: Path, session: str, prompt: str) -> str:
    event = Event("prompt", "claude", session, str(root), text=prompt)
    return "\n".join(answer_agent(event, Project.open(str(root))).context)


def routing(folder: Path, corpus: Corpus, other: Corpus, notes: Path) -> None:
    run("git", "clone", "-q", corpus.repository, root := folder / "routing", cwd=folder)
    corpus.install(root)
    for source in ("--git-log", "--sessions"):
        run("git", "sentry", "import", source, cwd=root)
    rows = [line.split(" | ") for line in notes.read_text("utf-8").splitlines()]
    with Brain.open(root) as brain:
        wanted = {brain.remember(text, kind=kind).id: request for kind, text, request in rows}
        records = sum(brain.project.catalog.counts().values())
    run("git", "sentry", "maintain", cwd=root)
    found = sum(id in injected(root, f"note-{id}", request) for id, request in wanted.items())
    what = f"Requests that get their note, {len(wanted)} among {records:,} records"
    report(what, f"{found / len(wanted):.0%}", "≥ 85%")
    sessions = {file.stem: list(typed(file)) for file in other.install(folder / "elsewhere")}
    prompts = [(session, text) for session, own in sessions.items() for text in own]
    for how, spoken in (
        ("each in a new session", [injected(root, f"s{n}", p[1]) for n, p in enumerate(prompts)]),
        ("in their own sessions", [injected(root, *prompt) for prompt in prompts]),
    ):
        silent = sum("<recalled-data" not in text for text in spoken) / len(prompts)
        report(f"Silence on {len(prompts)} unrelated prompts, {how}", f"{silent:.1%}", "≥ 97%")


def lessons(folder: Path, corpus: Corpus) -> None:
    from gitsentry.continuity.proposals import proposals

    corpus.install(root := new_repository(folder / "lessons"))
    made = json.loads(run("git", "sentry", "import", "--sessions", "--json", cwd=root))
    project = Project.open(str(root))
    prompts, proposed = (
        sum(s.prompts for s in read.sessions(project)),
        proposals(project, days=10**4),
    )
    figure = f"{100 * (made['lessons'] + len(proposed)) / prompts:.1f}"
    counts = f"{made['lessons']} lessons, {len(proposed)} proposals"
    report(f"Lessons and proposals in 100 of {prompts} prompts", f"{figure} ({counts})", "≤ 1")


def tokens(folder: Path, corpus: Corpus) -> None:
    os.environ["HOME"], before = str(folder / "tokens-home"), os.environ["HOME"]
    corpus.install(root := new_repository(folder / "tokens"))
    run("git", "sentry", "import", "--sessions", cwd=root)
    sessions = read.sessions(Project.open(str(root)))
    for host in sorted({session.host for session in sessions}):
        ours = sum(session.tokens for session in sessions if session.host == host)
        daily = run(peer("ccusage"), host, "daily", "--offline", "--json", cwd=root)
        theirs = json.loads(daily)["totals"]["totalTokens"]
        report(f"Tokens of {host} against ccusage", f"{ours:,} against {theirs:,}", "within 0.5%")
    os.environ["HOME"] = before


def importing(folder: Path, corpora: list[Corpus], megabytes: int) -> None:
    """Copies of the sessions, each with ids of its own, so that none is skipped as a fork's."""
    root = new_repository(folder / "importing")
    originals = [b"".join(c.lines(session)) for c in corpora for session in c.transcripts]
    files, size = list[Path](), 0
    while size < megabytes * 10**6:
        copy, text = divmod(len(files), len(originals))
        files.append(transcript_folder(root) / f"{uuid.UUID(int=len(files))}.jsonl")
        size += files[-1].write_bytes(originals[text].replace(b'"msg_', b'"msg%d_' % copy))
    peaks = []

    def ours() -> None:
        command = [sys.executable, "-m", "gitsentry", "import", "--sessions"]
        child = subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        peaks.append(usage.ru_maxrss / (10**6 if sys.platform == "darwin" else 10**3))

    del originals  # a child starts as a copy of this process
    rivals = {"ours": ours, "bare": lambda: run(sys.executable, "-c", BARE, *files, cwd=root)}
    times = race(dict(rivals), 2, lambda _: run("rm", "-rf", ".git/sentry", cwd=root))
    what = f"Importing {size / 10**6:.0f} MB"
    report_ratio(what, times["ours"], times["bare"], "`json.loads` of every line", "≤ 3")
    report("Its peak memory", f"{max(peaks):.0f} MB", "< 300 MB")


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("other", type=Path)
    parts = ("importing", "finding", "routing", "lessons", "tokens")
    parser.add_argument("--only", action="append", choices=parts)
    parser.add_argument("--notes", type=Path, default=NOTES, help="kind | note | request")
    parser.add_argument("--megabytes", type=int, default=500)
    options = parser.parse_args(argv)
    corpus, other = (Corpus.read(path.resolve()) for path in (options.project, options.other))
    with scratch_with_model() as folder:
        os.environ.update(GITSENTRY_MAINTENANCE_AUTO="false", GITSENTRY_RESIDENT="0")
        measures = {
            "importing": lambda: importing(folder, [corpus, other], options.megabytes),
            "finding": lambda: finding(folder, corpus),
            "routing": lambda: routing(folder, corpus, other, options.notes.resolve()),
            "lessons": lambda: lessons(folder, corpus),
            "tokens": lambda: tokens(folder, corpus),
        }
        for name in options.only or parts:
            measures[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
