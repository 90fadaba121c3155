import os
import random
import shutil
import sqlite3
import time

import pytest

from gitsentry.git.process import GitError
from gitsentry.ops.restore import restore
from gitsentry.savepoints import budget, points
from gitsentry.savepoints.budget import Amount
from gitsentry.savepoints.checkpoint import checkpoint
from gitsentry.savepoints.coverage import coverage_of
from gitsentry.savepoints.ignored import BUSY_LOG, OVER_BUDGET, Ignored
from gitsentry.savepoints.mirror import Mirror
from gitsentry.savepoints.rebuildable import OUTPUTS, is_rebuildable
from tests.savepoints.helpers import files, save


def take(repo, **options):
    return checkpoint(repo.project(), reason="manual", **options)


def held(repo, point):
    listing = repo.project().store.git.text("ls-tree", "-rz", "--name-only", point.tree)
    return set(listing.split("\0")[:-1])


def content(repo, point, path):
    return repo.project().store.git.run("cat-file", "blob", f"{point.tree}:{path}")


def test_what_a_script_removes_comes_back(repo):
    repo.commit({".gitignore": ".env\n*.db\nout/\ntmp/\nbin/\nbuild/\ndist/\n"})
    precious = [".env", "dev.db", "out/run1/results.csv", "tmp/plan.md", "bin/deploy.sh"]
    precious += ["build/notes.txt", "dist/only-copy.zip"]
    repo.write({path: path for path in precious})
    (repo / ".env").chmod(0o600)
    before = files(repo)
    repo.hook("PreToolUse", tool_name="Bash", tool_input={"command": "./cleanup"})
    point = points.latest(repo.project())
    assert coverage_of(repo.project(), point).ignored == set(precious)
    repo.git("clean", "-fdxq")
    restore(repo.project(), point.id)
    assert files(repo) == before


EVIDENCE = [
    ("env/lib/a.py", ["env/pyvenv.cfg"]),
    ("envs/ml/lib/a.so", ["envs/ml/conda-meta/history"]),
    ("any/data", ["any/CACHEDIR.TAG"]),
    ("b/app", ["b/CMakeCache.txt"]),
    ("web/node_modules/left-pad/index.js", []),
    ("src/__pycache__/app.cpython-312.pyc", []),
    ("target/debug/app", ["Cargo.toml"]),
    ("api/target/classes/A.class", ["api/pom.xml"]),
    ("app/build/libs/app.jar", ["app/build.gradle.kts"]),
    ("Api/bin/Debug/Api.dll", ["Api/Api.csproj"]),
    (".next/server/page.js", ["package.json"]),
    ("dist/index.html", ["vite.config.ts"]),
    ("infra/.terraform/providers/aws", []),
    ("vendor/a/b.php", ["composer.json", "vendor/autoload.php"]),
    ("src/main.o", ["src/main.c"]),
    ("dev.db-shm", ["dev.db"]),
]


@pytest.mark.parametrize(("path", "evidence"), EVIDENCE)
def test_evidence_makes_a_path_rebuildable(tmp_path, path, evidence):
    for name in (path, *evidence):
        assert not evidence or not is_rebuildable(str(tmp_path), path)
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert is_rebuildable(str(tmp_path), path)


@pytest.mark.parametrize(
    ("path", "beside"),
    [
        ("dist/a", "package.json"),
        ("bin/deploy.sh", "Api.csproj"),
        ("docs/target/plan.md", "Cargo.toml"),
        (".terraform/terraform.tfstate", "main.tf"),
        ("venv/notes.md", "pyproject.toml"),
        ("my_node_modules/a", "package.json"),
    ],
)
def test_a_name_is_no_evidence(tmp_path, path, beside):
    (tmp_path / beside).touch()
    assert not is_rebuildable(str(tmp_path), path)


def test_no_common_name_stands_alone_in_the_table():
    bare = {
        name for rule in OUTPUTS if not (rule.beside or rule.inside) for name in rule.names.split()
    }
    assert not bare & {"tmp", "out", "bin", "build", "dist", "target", "vendor", "venv", ".cache"}


def test_rebuildable_folders_are_left_out_and_make_no_save_point(repo):
    repo.commit({".gitignore": "node_modules\nenv\ntarget/*\n!.gitkeep\n", "target/.gitkeep": ""})
    repo.commit({"Cargo.toml": ""})
    first = save(repo)
    repo.write({"node_modules/a/b.js": "", "env/pyvenv.cfg": "", "target/debug/app": ""})
    point, created, coverage = take(repo)
    assert (point.id, created, point.skipped) == (first.id, False, ())
    for path in ("node_modules/a/b.js", "env", "target/debug/app"):
        assert coverage.status(path) == "rebuildable"
    assert coverage.status("target/.gitkeep") == "held"


def test_a_folder_is_let_go_once_evidence_or_a_rule_appears(repo):
    repo.write({".gitignore": "b/\n", "b/one": "1", "env/pyvenv.cfg": "", "env/lib/a.py": ""})
    assert {"b/one", "env/lib/a.py"} <= held(repo, save(repo))
    repo.write({".gitignore": "b/\nenv/\n", "b/CMakeCache.txt": ""})
    assert not [path for path in held(repo, save(repo)) if path.startswith(("b/", "env/"))]


def test_a_tool_run_inside_a_source_folder_hides_nothing(repo):
    repo.commit({".gitignore": ".env\npyvenv.cfg\ndata/\n", "api/main.py": ""})
    repo.write({"api/pyvenv.cfg": "", "api/.env": "A=1", "api/data/rows.csv": "1"})
    assert {"api/.env", "api/data/rows.csv"} <= held(repo, save(repo))


def test_bulk_never_crowds_out_the_small_and_precious(repo):
    repo.commit({".gitignore": ".env\ntmp/\nnotes/\n"})
    repo.git("config", "sentry.savepoints.max-ignored-files", "50")
    repo.write({f"tmp/big/{a}/{b}.js": "" for a in range(10) for b in range(20)})
    wanted = {".env": "A=1" * 999, "tmp/plan.md": "plan", "tmp/big/dev.db": "rows"}
    wanted |= {f"notes/{n}.md": "note" for n in range(30)}
    repo.write(wanted)
    point, _, coverage = take(repo)
    assert set(wanted) <= held(repo, point)
    assert coverage.not_held("tmp") == {f"tmp/big/{a}/": OVER_BUDGET for a in range(10)}
    assert [coverage.status(p) for p in ("tmp/big/3/1.js", "tmp", "notes")] == [
        "not held",
        "not held",
        "held",
    ]
    assert not take(repo).created
    repo.git("config", "sentry.savepoints.max-ignored-files", "500")
    assert save(repo).skipped == ()


def test_a_left_out_folder_is_not_walked_at_each_call(repo, monkeypatch):
    repo.commit({".gitignore": "build/\n"})
    repo.git("config", "sentry.savepoints.max-ignored-files", "9")
    repo.write({f"build/{a}/{b}.js": "" for a in range(5) for b in range(5)})
    assert save(repo).skipped == ("build/",)
    walked, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: walked.append(str(path)) or scandir(path))
    assert save(repo).skipped == ("build/",)
    assert not [path for path in walked if "/build" in path]
    monkeypatch.undo()
    shutil.rmtree(repo / "build")
    repo.write({"build/plan.md": "small again"})
    assert "build/plan.md" in held(repo, save(repo))


@pytest.mark.parametrize("seed", range(30))
def test_what_is_held_fits_the_budget(seed):
    draw = random.Random(seed)
    sizes = {
        "/".join([*draw.choices("abc", k=draw.randrange(4)), f"{n}.{draw.choice('xyz')}"]): int(
            10 ** draw.uniform(0, 7)
        )
        for n in range(draw.randrange(300))
    } | {"a/.env": 500}
    limit = Amount(draw.randrange(1, 300), int(10 ** draw.uniform(3, 9)))
    kept = sizes.keys() - budget.over_budget(sizes, {}, limit)
    assert Amount(len(kept), sum(sizes[path] for path in kept)).fits(limit)
    assert "a/.env" in kept


def test_a_gigabyte_of_output_costs_neither_disk_nor_its_neighbours(repo):
    repo.commit({".gitignore": "out/\n"})
    repo.write({f"out/model/{n}.bin": "" for n in range(200)} | {"out/results.csv": "1," * 10**6})
    for path in (repo / "out/model").iterdir():
        os.truncate(path, 5 << 20)
    assert "out/model/. Why: over savepoints.max_ignored_size" in " ".join(
        repo.sentry("checkpoint").stdout.split()
    )
    assert {p for p in held(repo, save(repo)) if p.startswith("out/")} == {"out/results.csv"}


def test_a_file_that_changes_whenever_it_is_read_stops_nothing(repo, monkeypatch):
    repo.write({".gitignore": "*.db\n", "busy.db": "0", "calm.db": "0"})
    add = Mirror._add

    def racing(self, paths):
        if "busy.db" in paths:
            time.sleep(0.02)
            repo.write({"busy.db": "1"})
            raise GitError(["update-index"], 128, b"fatal: confused by unstable object source")
        add(self, paths)

    monkeypatch.setattr(Mirror, "_add", racing)
    point = save(repo)
    assert (point.skipped, "calm.db" in held(repo, point)) == (("busy.db",), True)
    monkeypatch.undo()
    assert content(repo, save(repo), "busy.db") == b"1"


def test_a_large_busy_log_is_read_only_before_a_risk(repo):
    repo.commit({".gitignore": "*.log\n"})
    repo.write({"small.log": "a\n", "app.log": "line\n" * 300_000})
    point, _, coverage = take(repo)
    assert coverage.left_out == {"app.log": BUSY_LOG}
    assert coverage.is_noise("small.log")
    assert "small.log" in held(repo, point)
    with open(repo / "app.log", "a") as log:
        log.write("more\n")
    assert not take(repo).created
    assert content(repo, save(repo, risky=True), "app.log").endswith(b"more\n")
    assert not take(repo).created
    repo.write({"app.log": "last\n" * 300_000})
    os.utime(repo / "app.log", (time.time() - 3600,) * 2)
    assert content(repo, save(repo), "app.log").endswith(b"last\n")


def test_a_database_is_held_with_its_write_ahead_log_or_not_at_all(repo, tmp_path):
    repo.commit({".gitignore": "dev.db*\n"})
    database = sqlite3.connect(repo / "dev.db")
    database.executescript("pragma journal_mode=wal; create table t(a); insert into t values (7)")
    point = save(repo)
    assert {p for p in held(repo, point) if p.startswith("dev.db")} == {"dev.db", "dev.db-wal"}
    for name in ("dev.db", "dev.db-wal"):
        (tmp_path / name).write_bytes(content(repo, point, name))
    copy = sqlite3.connect(tmp_path / "dev.db")
    assert copy.execute("select a from t").fetchall() == [(7,)]
    copy.close()
    repo.git("config", "sentry.savepoints.max-file-size", "64k")
    database.executescript("insert into t values (zeroblob(100000))")
    assert save(repo).skipped == ("dev.db", "dev.db-wal")
    database.close()


def test_a_repository_in_an_ignored_folder_comes_back_whole(repo):
    repo.commit({".gitignore": "tmp/\n"})
    repo.write({"tmp/fork/a.txt": "one", "tmp/fork/.gitignore": ".env\n", "tmp/fork/.env": "A=1"})
    save(repo)

    def git(*args):
        return repo.git("-C", "tmp/fork", *args)

    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "one")
    git("remote", "add", "origin", "https://example.invalid/fork.git")
    save(repo)
    git("branch", "side", git("commit-tree", "-m", "unpushed", "HEAD^{tree}"))
    git("tag", "-am", "first", "v1")
    for text in ("older", "newer"):
        repo.write({"tmp/fork/a.txt": text})
        git("stash", "-qm", text)

    def seen():
        stashes = git("stash", "list", "--format=%H %gs")
        return files(repo), git("for-each-ref"), stashes, git("remote", "-v"), git("status", "-sb")

    before = seen()
    point, _, coverage = take(repo)
    assert coverage.status("tmp/fork/.git") == coverage.status("tmp") == "held"
    assert coverage.is_ignored("tmp/fork")
    shutil.rmtree(repo / "tmp")
    restore(repo.project(), point.id)
    assert seen() == before
    git("fsck", "--full")


def test_a_broken_repository_in_an_ignored_folder_is_named(repo):
    repo.write({".gitignore": "tmp/\n", "tmp/fork/.git/HEAD": "junk", "tmp/fork/a": "a"})
    point, _, coverage = take(repo)
    assert list(coverage.not_held("tmp")) == ["tmp/fork/.git"]
    assert "tmp/fork/a" in held(repo, point)


def test_a_nested_repository_holds_its_own_ignored_files(repo):
    repo.write({"lib/.gitignore": ".env\nnode_modules\n", "lib/.env": "A=1", "lib/a.py": ""})
    repo.write({"lib/node_modules/x.js": ""})
    repo.git("-C", "lib", "init", "-q")
    for _ in range(2):
        point, _, coverage = take(repo)
        assert {"lib/.env", "lib/a.py"} <= held(repo, point)
        assert (coverage.ignored, coverage.rebuildable) == ({"lib/.env"}, {"lib/node_modules/"})


def test_a_folder_that_becomes_a_repository_is_noticed(repo):
    repo.write({"lib/a.py": ""})
    save(repo)
    repo.git("-C", "lib", "init", "-q")
    repo.write({"lib/b.py": ""})
    assert take(repo).coverage.status("lib/.git") == "held"


def test_a_file_written_during_the_survey_is_not_taken_for_ignored(repo, monkeypatch):
    repo.write({"new/a.py": ""})
    find = Ignored.find

    def late(self, *args):
        repo.write({"new/b.py": ""})
        find(self, *args)

    monkeypatch.setattr(Ignored, "find", late)
    point, _, coverage = take(repo)
    assert ("new/b.py" in held(repo, point), coverage.ignored) == (True, set())


def test_a_worktree_in_an_ignored_folder_is_left_to_itself(repo):
    repo.commit({".gitignore": ".trees/\n"})
    repo.git("worktree", "add", "-q", ".trees/task")
    point, _, coverage = take(repo)
    assert coverage.status(".trees/task/README.md") == "other worktree"
    assert not [path for path in held(repo, point) if path.startswith(".trees")]


@pytest.mark.parametrize("seed", range(4))
def test_every_file_is_held_and_known_as_git_knows_it(repo, seed):
    draw = random.Random(seed)
    names = ["a", "b", "a/x", "a/b/y.log", "b/x", "b/a/z", "c.log", "a/b", "d/e/f"]
    for step in range(25):
        name = draw.choice(names)
        action = draw.choice(["write", "write", "write", "remove", "rules", "rules", "track"])
        if action == "rules":
            rules = draw.sample(["a", "b/", "*.log", "x", "!a/x", "d/*", "*"], draw.randrange(3))
            name = draw.choice([".gitignore", "d/.gitignore"])
        for path in [*reversed((repo / name).parents), repo / name]:
            if path.is_file():
                path.unlink()
        shutil.rmtree(repo / name, ignore_errors=True)
        if action != "remove":
            repo.write({name: "\n".join(rules) if action == "rules" else str(step)})
        if action == "track":
            repo.git("add", "-f", name)
        point, _, coverage = take(repo)
        there = files(repo)
        assert held(repo, point) == set(there)
        assert name not in there or content(repo, point, name) == there[name][1]
        assert coverage.ignored == repo.project().repo.ignored(list(there))
