"""Who can read what: my machines, my teammates, and whoever holds a copy of the remote."""

import json
import shutil
import tarfile
from base64 import b64decode
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from gitsentry.brain.entry import Entry
from gitsentry.brain.kinds import KINDS, for_team
from gitsentry.brain.publish import publish
from gitsentry.brain.record import Record
from gitsentry.memory.exchange import export_records
from gitsentry.memory.remember import remember
from gitsentry.ops import members
from gitsentry.ops.erasure import erase, erase_session
from gitsentry.ops.handoff import handoff
from gitsentry.plugins import deliver
from gitsentry.plugins.run import Outcome
from gitsentry.savepoints import points
from gitsentry.sync import bundle, push, roster
from gitsentry.sync.keys import Key, Undecryptable
from tests.released.sample import KEY
from tests.session.agent import Agent
from tests.sync.machines import Machine, contents

PROMPT = "Fix the refunds, since Quentin is being let go on Friday"
COMMAND = "sed -i s/Zebedee-4711/x/ README.md && rm -rf patients"
REPLY = "Done, and Xanthippe need not know"
PRIVATE = (b"Quentin", b"Zebedee", b"Xanthippe")


@pytest.fixture(autouse=True)
def quiet(monkeypatch):
    monkeypatch.setenv("GITSENTRY_MODEL_NAME", "none")
    monkeypatch.setenv("GITSENTRY_SYNC_AUTO", "false")


class Teammate:
    def __init__(self, machine, monkeypatch):
        self.machine, self.key, self._patch = machine, Key(), monkeypatch

    @contextmanager
    def at_work(self):
        with self._patch.context() as patch:
            patch.setenv("GITSENTRY_SYNC_KEY", self.key.secret)
            yield self.machine

    def join(self, owner, folder):
        team = members.add(owner.project(), self.key.public, "Sam")
        with self.at_work():
            self.machine.join(folder, trust=team.owner_fingerprint)

    def sync(self, **options):
        with self.at_work():
            return self.machine.sync(**options)

    def can_decrypt(self, *copies):
        """All that their key opens, and the keys that it leads to, in these copies of a remote."""
        files = {name: data for copy in copies for name, data in copy.items()}
        keys, plain = [self.key], []
        for name in sorted(files, key=lambda name: not name.endswith(".keys.age")):
            for key in list(keys):
                with suppress(Undecryptable):
                    opened = key.decrypt(files[name])
                    if name.endswith(".keys.age"):
                        keys += roster.parse(name, opened).keys
                    elif name.endswith(".bundle.age"):
                        plain += [line for run in bundle.read(opened)[1] for line in run.lines]
        for withheld in filter(None, [Entry.parse(line).withheld for line in plain]):
            for key in keys:
                with suppress(Undecryptable):
                    plain.append(key.decrypt(b64decode(withheld["age"])))
        return b"\n".join(plain)


@pytest.fixture
def sam(a, monkeypatch):
    a.git("config", "user.name", "Ada")
    return Teammate(a.clone("sam"), monkeypatch)


def work(machine, session="s1", prompt=PROMPT, command=COMMAND, note=""):
    agent = Agent(machine, session)
    agent.start(prompt)
    machine.write({"patients/list.txt": session})
    agent.send("PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id="t")
    agent.bash(command, "no such file", failed=True)
    agent.write("pay.py", session)
    if note:
        handoff(machine.project(), note, session=session)
    agent.end(REPLY)


def every_byte(machine):
    home = Path(machine.project().home)
    files = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
    return b"\n".join([*files, machine.stored()])


def private_in(data):
    return [word for word in PRIVATE if word.lower() in data.lower()]


def readable(machine):
    return json.dumps([record.as_json() for record in machine.records()]).encode()


def test_my_machines_read_my_sessions_and_the_team_what_i_chose(a, b, sam, folder):
    work(a, note="The refund test is flaky")
    remember(a.project(), "Refunds go through the queue")
    a.project().ledger.append(Record("diary", "Quentin again"))
    a.join(folder)
    before = contents(folder)
    sam.join(a, folder)
    b.join(folder)
    assert readable(b) == readable(a)
    assert private_in(readable(b)) == list(PRIVATE)
    theirs = sam.can_decrypt(before, contents(folder))
    assert b"Refunds go through the queue" in theirs
    assert private_in(theirs + every_byte(sam.machine)) == []
    assert sam.machine.is_sound()
    told = Agent(sam.machine, "s2").start()
    assert "Handoff from Ada" in told
    assert "The refund test is flaky" in told
    assert "Goal" not in told


def test_opting_in_shares_sessions_but_no_goal_opens_a_teammates(a, sam, folder):
    a.join(folder)
    sam.join(a, folder)
    a.write({".gitsentry.toml": "[team]\nshare_sessions = true\n"})
    assert private_in(published(a)) == []
    (a / ".gitsentry.toml").unlink()
    a.git("config", "sentry.team.shareSessions", "true")
    work(a, "s2")
    a.sync()
    sam.sync()
    assert private_in(readable(sam.machine)) == list(PRIVATE)
    assert "Quentin" not in Agent(sam.machine, "s3").start()
    sam.machine.git("config", "sentry.team.shareSessions", "true")
    assert private_in(published(sam.machine)) == []


def test_a_teammates_words_carry_their_name(a, sam, folder):
    a.join(folder)
    sam.join(a, folder)
    remember(sam.machine.project(), "Refunds must be idempotent", must_apply=True, author="Ada")
    handoff(sam.machine.project(), "Half way through the queue")
    remember(a.project(), "Invoices are monthly")
    sam.sync()
    a.sync()
    for command in ("wake", "log", "recall refunds", "route refunds"):
        assert "by Sam" in a.sentry(*command.split()).stdout, command
    assert "From: Sam" in a.sentry("handoff", "--show").stdout
    assert handoff(a.project())["summary"] == ""
    assert {r.text: r.teammate for r in a.records()}["Invoices are monthly"] == ""


def test_a_teammate_relays_what_they_cannot_read(a, b, sam, folder, monkeypatch):
    monkeypatch.setattr(push, "MAX_SMALL", 2)
    work(a)
    doomed = a.note("to be erased")
    a.join(folder)
    sam.join(a, folder)
    for number in range(4):
        sam.machine.note(f"compacts {number}")
        sam.sync()
    sam.machine.erase(doomed)
    sam.sync()
    members.rotate(a.project())
    sam.sync()
    for path in folder.glob("*.bundle.age"):
        path.unlink()
    sam.sync(repair=True)
    assert private_in(sam.can_decrypt(contents(folder)) + every_byte(sam.machine)) == []
    b.join(folder)
    assert readable(b) == readable(a)
    assert {r.teammate for r in b.records()} == {"", "Sam"}
    assert b.is_sound()
    assert sam.machine.is_sound()


def test_sealed_records_open_when_their_key_arrives(a, sam, key, folder, monkeypatch):
    work(a)
    a.join(folder)
    sam.join(a, folder)
    assert private_in(readable(sam.machine)) == []
    monkeypatch.setenv("GITSENTRY_SYNC_KEY", f"{sam.key.secret}\n{key.secret}")
    sam.machine.sync()
    assert readable(sam.machine) == readable(a)
    assert sam.machine.is_sound()


def test_an_edit_to_the_teams_part_is_noticed():
    entry = Entry.after(bundle.Link(), "0" * 16, 1, "id", {"kind": "risk", "text": "rm x"})
    line = entry.withholding({"kind": "risk", "text": "One"}).line()
    assert Entry.parse(line).follows(bundle.Link())
    with pytest.raises(ValueError, match="not a record"):
        Entry.parse(line.replace(b"One", b"Two"))


def test_a_member_added_to_a_format_1_remote_reads_no_old_prompt(tmp_path, monkeypatch):
    monkeypatch.setenv("GITSENTRY_SYNC_KEY", KEY)
    with tarfile.open(Path(__file__).parents[1] / "released/format-1.tar.xz") as archive:
        archive.extractall(old := tmp_path / "old", filter="tar")
    first, folder = Machine(old / "repo"), old / "remote"
    before, owner = contents(folder), first.clone("owner")
    owner.join(folder)
    sam = Teammate(first.clone("sam"), monkeypatch)
    sam.join(owner, folder)
    theirs = sam.can_decrypt(before, contents(folder)) + every_byte(sam.machine)
    assert b"The refund test is flaky" in theirs
    assert b"before the wipe" not in theirs
    assert b"Make refunds idempotent" not in theirs
    # As if a slow upload under the old key had only now arrived.
    late = next(name for name in before if name.endswith(".bundle.age"))
    (folder / late).write_bytes(before[late])
    sam.sync()
    assert not (folder / late).exists()
    (second := first.clone("second")).join(folder)
    assert b"before the wipe" in readable(second)
    assert readable(second) == readable(owner)


def published(machine):
    if not machine.records():
        work(machine, note="The refund test is flaky")
    machine.sentry("brain", "publish", code=None)
    return machine.git("grep", "-ah", "", "sentry/brain").encode()


def test_publish_export_and_integrations_get_the_teams_part(a, monkeypatch):
    project, given = a.project(), []
    monkeypatch.setattr(deliver, "enabled", lambda *_: ["spy"])
    monkeypatch.setattr(
        deliver, "call_one", lambda *_, records: given.extend(records) or Outcome("spy", None)
    )
    deliver.deliver(project)
    work(a, note="The refund test is flaky")
    Agent(a).send("PreToolUse", tool_name="Bash", tool_input={"command": "rm -rf .git Zebedee"})
    deliver.deliver(project)
    assert {"block", "handoff", "session"} <= {record.kind for record in given}
    publish(project.ledger, project.repo)
    branch = a.git("grep", "-ah", "", "sentry/brain")
    for_others = json.dumps(list(export_records(project, team=True)))
    for text in (str(given), branch, for_others):
        assert "The refund test is flaky" in text
        assert private_in(text.encode()) == []
    link = bundle.Link()
    for entry in map(Entry.parse, branch.encode().splitlines()):
        assert entry.follows(link)
        link = entry.link
    assert private_in(json.dumps(list(export_records(project))).encode()) == list(PRIVATE)


@pytest.mark.parametrize("kind", [*KINDS, "unheard-of"])
def test_the_teams_part_of_a_part_is_that_part(kind):
    data = {"v": 1, "summary": "Noted", "goal": "Quentin", "by": "rules", "rules": ["a"]}
    part = for_team(Record(kind, "Quentin", data=data | {"last_trip": "Quentin"}))
    assert part is None or for_team(part) == part
    assert kind in KINDS or part is None


def test_erasing_a_sessions_text_reaches_every_copy(a, b, folder):
    work(a, note="The refund test is flaky")
    work(a, "s2", prompt="continue", command="rm -rf patients # again")
    handoff(a.project())
    a.join(folder)
    b.join(folder)
    work(b, "s3", prompt="continue", command="make")
    assert any("Quentin" in r.text for r in b.records() if r.session == "s3")
    ids = [point.id for point in points.list_points(a.project())]
    (labelled,) = [p.id for p in points.list_points(a.project()) if "Zebedee" in p.message]
    a.sentry("recall", "patients", "--kind", "savepoint")
    a.sentry("sessions", "--erase-text", "s1")
    a.sync()
    b.sync()
    (fresh := a.clone("fresh")).join(folder)
    for machine in (a, b, fresh):
        assert not {b"Quentin", b"Zebedee"} & set(private_in(every_byte(machine)))
        assert b"The refund test is flaky" in readable(machine)
        assert machine.is_sound()
    kept = points.list_points(a.project())
    assert [point.id for point in kept] == ids
    assert any("again" in point.message for point in kept)
    shutil.rmtree(a / "patients")
    a.sentry("restore", labelled)
    assert a.read("patients/list.txt") == "s1"
    erase_session(a.project(), "s2")
    assert private_in(every_byte(a)) == []


@pytest.mark.parametrize("where", ["here", "on another machine"])
@pytest.mark.parametrize(
    ("text", "typed"),
    [
        (
            'Zebedee\'s "salary" is 91,000',
            'git sentry remember "Zebedee\'s \\"salary\\" is 91,000"',
        ),
        ("Zebedee 7", "git sentry remember 'Zebedee 7'"),
        ("Zebedee lives at 12 Elm Street", f"cd {'x' * 155}; git sentry remember 'TEXT'"),
    ],
)
def test_erasing_a_memory_clears_the_command_that_wrote_it(a, b, folder, where, text, typed):
    command = typed.replace("TEXT", text) + " > out.txt"
    agent = Agent(a)
    agent.start("Note the figures down")
    a.write({"new.txt": "work"})
    agent.send("PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id="t")
    record = remember(a.project(), text, session="s1")
    agent.bash(command, "Remembered")
    (point,) = [p for p in points.list_points(a.project()) if "Zebedee" in p.message]
    a.sentry("checkpoint", "-m", "works")
    a.join(folder)
    b.join(folder)
    erase((a if where == "here" else b).project(), record.id)
    for machine in (b, a, b):
        machine.sync()
    assert private_in(every_byte(a) + every_byte(b) + a.on_remote()) == []
    assert points.find(a.project(), point.id).tree == points.find(a.project(), "works").tree
    assert a.json("verify")["ok"]
