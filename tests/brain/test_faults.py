import os
import random
import signal
import time

from gitsentry.brain.record import Record
from gitsentry.brain.verify import verify
from tests.faults import after_each_kill, small_disk


def ids(project):
    return [entry.id for entry in project.ledger.entries()]


def test_sixteen_writers_killed_at_random_lose_and_double_nothing(repo, tmp_path):
    rng, acknowledged = random.Random(7), tmp_path / "acknowledged"
    repo.project().ledger.branch()
    receipts = os.open(acknowledged, os.O_WRONLY | os.O_CREAT | os.O_APPEND)

    def start():
        if (child := os.fork()) == 0:
            try:
                ledger = repo.project().ledger
                for number in range(1, 2000):
                    record = ledger.append(Record("note", "x" * (number * 37 % 6000)), clean=True)
                    os.write(receipts, f"{record.id}\n".encode())
                    if number % 10 == 0:
                        ledger.fold()
            finally:
                os._exit(1)
        return child

    def kill(child):
        os.kill(child, signal.SIGKILL)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL

    writers = [start() for _ in range(16)]
    for _ in range(60):
        time.sleep(rng.uniform(0, 0.06))
        kill(writers.pop(rng.randrange(16)))
        writers.append(start())
    for writer in writers:
        kill(writer)

    project, promised = repo.project(), acknowledged.read_text().split()
    stored = ids(project)
    assert len(stored) == len(set(stored))
    assert promised
    assert set(promised) <= set(stored)
    assert verify(project.ledger).ok
    project.ledger.fold()
    assert ids(project) == stored == [record.id for record in project.catalog.all()]


def test_a_fold_killed_at_each_step(repo):
    project = repo.project()
    project.ledger.extend(Record("note", str(n)) for n in range(3))
    project.ledger.fold()
    project.ledger.extend(Record("note", str(n)) for n in range(3))
    expected = ids(project)
    for copy in after_each_kill(repo, lambda copy: copy.project().ledger.fold()):
        ledger = copy.project().ledger
        assert (ids(copy.project()), verify(ledger).ok) == (expected, True)
        last = ledger.append(Record("note", "next"))
        ledger.fold()
        assert (ids(copy.project()).count(last.id), verify(ledger)[:2]) == (1, (True, 7))


def test_an_erasure_killed_at_each_step_is_finished_by_the_next_fold(repo):
    project = repo.project()
    doomed, kept = project.ledger.extend([Record("note", "zebra"), Record("note", "kept")])
    project.ledger.fold()
    project.catalog.refresh()
    project.catalog.close()
    for copy in after_each_kill(repo, lambda copy: copy.project().ledger.erase([doomed.id])):
        project = copy.project()
        project.ledger.fold()
        assert verify(project.ledger).ok
        assert project.catalog.get(kept.id).text == "kept"
        everything = project.store.git.run("cat-file", "--batch-all-objects", "--batch")
        everything += b"".join(
            p.read_bytes() for p in (copy / ".git/sentry").glob("*.*") if p.is_file()
        )
        assert (b"zebra" in everything) != bool(project.catalog.find(kinds=["erasure"]))


def test_a_full_disk_is_a_clear_error_and_damages_nothing(tmp_path):
    with small_disk(tmp_path / "disk") as sh:
        sh("git init -q && echo one > a && git sentry checkpoint && git sentry remember before")
        sh("head -c 300000 /dev/urandom > b; cat /dev/zero > .git/filler", code=1)
        for command in ("checkpoint", f"remember {'word-' * 2000}", "maintain"):
            failed = sh(f"git sentry {command}", code=2)
            assert "disk is full" in failed.stdout + failed.stderr
        sh("rm .git/filler && git sentry checkpoint && git sentry maintain && git sentry verify")
        sh("cp b .git/b && git clean -fq && git sentry undo && cmp b .git/b")
        assert "before" in sh("git sentry log && git sentry git fsck").stdout
