import os
import re

import click
import pytest

from gitsentry.cli.main import cli
from gitsentry.cli.registry import COMMANDS, TOPICS
from tests.sandbox import ROOT, tool

DOCUMENTS = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def listed(result):
    return re.findall(r"^  ([a-z]+) ", result.stdout, re.MULTILINE)


def test_every_command_has_one_topic(repo):
    names = cli.list_commands(click.Context(cli))
    assert sorted(name for topic in TOPICS.values() for name in topic) == names
    assert sorted(listed(repo.sentry("help", "-a"))) == names
    modules = {place.partition(":")[0] for place in COMMANDS.values()}
    files = (ROOT / "gitsentry/cli/commands").glob("[a-z]*.py")
    assert {f"gitsentry.cli.commands.{file.stem}" for file in files} <= modules


def test_the_short_help_shows_everyday_commands(repo):
    short = repo.sentry("-h")
    assert {"init", "undo", "recall"} <= set(listed(short)) and len(listed(short)) <= 14
    assert "git sentry help -a" in short.stdout and repo.sentry("help").stdout == short.stdout
    assert repo.sentry("help", "sync", "key").stdout == repo.sentry("sync", "key", "-h").stdout
    assert "Did you mean `undo`" in repo.sentry("help", "undoo", code=2).stderr


@pytest.mark.parametrize(
    ("file", "options"), [("git-sentry.1", ""), ("reference.md", " --markdown")]
)
def test_the_reference_is_current(repo, file, options):
    written = repo.sentry("manual", *options.split()).stdout
    current = (ROOT / "docs" / file).read_text("utf-8") == written
    assert current, f"run: git sentry manual{options} > docs/{file}"


def test_the_man_page_renders_without_warnings(repo):
    shown = repo.run(tool("man"), "--warnings", "-l", ROOT / "docs/git-sentry.1")
    assert "git sentry undo" in shown.stdout and not shown.stderr


@pytest.mark.parametrize("document", DOCUMENTS, ids=lambda path: path.name)
def test_documents_name_only_what_exists(document):
    text = document.read_text("utf-8")
    named = set(re.findall(r"git sentry ([a-z][a-z-]+)", text))
    assert named <= set(cli.list_commands(click.Context(cli)))
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (document.parent / link).exists()] == []


COMPLETERS = {
    "bash": 'eval "$(git sentry completion bash)"; COMP_WORDS=({line}); '
    "COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _git_sentry; printf '%s\\n' ${{COMPREPLY[@]}}",
    "zsh": 'eval "$(git sentry completion zsh)"; compadd() {{ print -l -- ${{(P)2}} }}; '
    "words=({line}); CURRENT=$#words; _git-sentry",
    "fish": "git sentry completion fish | source; complete -C '{line}'",
}


@pytest.mark.skipif(os.name != "posix", reason="needs the shells")
@pytest.mark.parametrize("shell", COMPLETERS)
def test_completion(repo, shell):
    def complete(line):
        return repo.run(tool(shell), "-c", COMPLETERS[shell].format(line=line)).stdout.split()

    assert complete("git sentry checkp") == ["checkpoint", "checkpoints"]
    assert complete("git-sentry restore --dr") == ["--dry-run"]
    assert complete("git sentry sync stat") == ["status"]
