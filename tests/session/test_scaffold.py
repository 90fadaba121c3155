from hypothesis import given
from hypothesis import strategies as st

from gitsentry.brain.record import Record
from gitsentry.continuity.scaffold.write import FILES, refreshed, scaffold

BEGIN, END = b"<!-- gitsentry:begin layout -->\n", b"<!-- gitsentry:end -->"


def statuses(repo, **options):
    return dict(scaffold(repo.project(), **options))


def test_fills_in_what_the_repository_shows(repo):
    manifest = '{"name": "shop", "description": "Sells hats", "scripts": {"test": "vitest"}}'
    repo.commit({"package.json": manifest, "pnpm-lock.yaml": "", "web/a.ts": "// TODO: tax\n"})
    repo.project().ledger.append(Record("decision", "Prices are in cents <!-- gitsentry:end -->"))
    assert set(statuses(repo, dry_run=True).values()) == {"created"} and not repo.git(
        "status", "-s"
    )
    assert {row["status"] for row in repo.json("scaffold")} == {"created"}
    context, planning, tasks, workflow = map(repo.read, FILES)
    assert all(part in context for part in ("shop", "Sells hats", "TypeScript", "`web/`"))
    assert "in cents" in planning and "`web/a.ts:1` TODO: tax" in tasks
    assert "`pnpm run test`" in workflow
    assert set(statuses(repo).values()) == {"unchanged"}


def test_only_marked_sections_are_refreshed(repo):
    outside = repo.path.parent / "elsewhere.md"
    outside.write_bytes(BEGIN + END)
    (repo / "PLANNING.md").symlink_to(outside)
    marked = b"\xef\xbb\xbfMine \xe9\r\n" + BEGIN.replace(b"\n", b"\r\n") + b"%s" + END + b"\r\nEnd"
    repo.write({"CONTEXT.md": marked % b"old\r\n", "TASKS.md": "my own\n"})
    assert list(statuses(repo).values()) == ["refreshed", "kept", "kept", "created"]
    assert (repo / "CONTEXT.md").read_bytes() == marked % b"- `src/`: app.py\r\n"
    assert repo.read("TASKS.md") == "my own\n" and outside.read_bytes() == BEGIN + END


def test_an_empty_repository_and_a_broken_manifest(empty):
    empty.write({"pyproject.toml": "[oops"})
    assert set(statuses(empty).values()) == {"created"}
    assert "Name: repo" in empty.read("CONTEXT.md")


@given(st.binary(max_size=40), st.binary(max_size=40))
def test_text_after_a_mark_that_lost_its_end_is_kept(mine, generated):
    document = BEGIN + mine + BEGIN + generated + END + mine
    assert refreshed(document, lambda name: ["x"]) == BEGIN + mine + BEGIN + b"x\n" + END + mine
