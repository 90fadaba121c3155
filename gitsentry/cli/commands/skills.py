import click

from gitsentry.base.text import one_line
from gitsentry.cli.options import global_option, json_option, open_project
from gitsentry.cli.output import answer, print_json, say
from gitsentry.ops.routing import add_package, listing, update_packages
from gitsentry.routing import packages


@click.group()
def command() -> None:
    """Manage the skill packages that routing draws on."""


@command.command()
@click.argument("source")
@click.option("--ref", default="", help="A branch, tag or commit; also written SOURCE#REF.")
@click.option("--name", default="", help="By default the repository's name.")
@global_option
@json_option
def add(source: str, ref: str, name: str, user_wide: bool, as_json: bool) -> None:
    """Add a package from a git URL, a folder, owner/repo or an alias, pinned to one commit.

    Only its text files are kept, and nothing in it is run.
    """
    _report("Added", add_package(open_project(user_wide), source, ref, name), as_json)


@command.command("list")
@global_option
@json_option
def list_skills(user_wide: bool, as_json: bool) -> None:
    """List the packages, and every skill, rule file and subagent that routing knows."""
    found = listing(open_project(user_wide))
    if as_json:
        print_json(found)
        return
    for package in found.packages:
        say((package.name, "bold"), f" {package.commit[:12]} {package.url} ({package.scope})")
    for guide in found.guides:
        about = f" {guide.type}, {guide.source} "
        say((guide.name, "yellow"), (about, "dim"), one_line(guide.text, 70))
    for problem in found.problems:
        say(("Skipped: ", "red"), problem, err=True)
    if not (found.packages or found.guides):
        say("No skills, rules or subagents. `git sentry skills add` installs a package.")


@command.command()
@click.argument("name", required=False)
@click.option("--ref", help="Follow this branch, tag or commit from now on.")
@global_option
@json_option
def update(name: str | None, ref: str | None, user_wide: bool, as_json: bool) -> None:
    """Move a package's pin, or every package's, to the newest commit of its ref."""
    if ref is not None and not name:
        raise click.UsageError("--ref needs a package's name.")
    updated = update_packages(open_project(user_wide), name or "", ref)
    if as_json:
        print_json([package for package, _ in updated])
        return
    for package, moved in updated:
        _report("Updated" if moved else "Kept", package, False)


@command.command()
@click.argument("name")
@global_option
@json_option
def remove(name: str, user_wide: bool, as_json: bool) -> None:
    """Remove a package."""
    _report("Removed", packages.remove(open_project(user_wide), name), as_json)


def _report(verb: str, package: packages.Package, as_json: bool) -> None:
    answer(as_json, package, f"{verb} ", (package.name, "yellow"), f" at {package.commit[:12]}.")
