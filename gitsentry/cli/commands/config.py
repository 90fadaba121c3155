import click

from gitsentry.cli.options import json_option
from gitsentry.cli.output import print_json, say
from gitsentry.config.edit import Scope, set_value
from gitsentry.ops.settings import all_settings, explained, problems, setting_named
from gitsentry.project import Project


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, metavar="[KEY [VALUE]]")
@click.option("--unset", is_flag=True, help="Remove the value.")
@click.option("--shared", "scope", flag_value="shared", help="Write .gitsentry.toml, for the team.")
@click.option("--global", "scope", flag_value="global", help="Write your user-wide git config.")
@json_option
def command(words: tuple[str, ...], unset: bool, scope: Scope | None, as_json: bool) -> int:
    """List, read or write settings.

    A value goes to this repository's git config unless --shared or --global is given. Lists
    are written as "a, b" or as JSON.
    """
    if words and words[0] in ("list", "get", "set", "unset"):  # as `git config` takes them
        unset, words = unset or words[0] == "unset", words[1:]
    if len(words) > 2 - unset or (unset and not words) or (words and words[0].startswith("-")):
        raise click.UsageError("give a KEY to read it, and one VALUE or --unset to change it.")
    project = Project.anywhere(lenient=True)
    if not words:
        return _list(project, as_json)
    setting = setting_named(words[0])
    if changing := unset or len(words) == 2:
        set_value(project.settings, setting, None if unset else words[1], scope or "local")
    row = explained(project, setting)
    if as_json:
        print_json(row)
    elif changing:
        say(f"{setting.key} = {setting.spell(row['value'])} (from {row['source']})")
    else:
        say(setting.spell(row["value"]))
    for problem in project.settings.problems:
        say((problem, "red"), err=True)
    return 2 if project.settings.problems else 0


def _list(project: Project, as_json: bool) -> int:
    if as_json:
        print_json([explained(project, setting) for setting in all_settings().values()])
    else:
        for setting in all_settings().values():
            row = explained(project, setting)
            source = "" if row["source"] == "default" else f"  (from {row['source']})"
            say((setting.key, "cyan"), f" = {setting.spell(row['value'])}", (source, "yellow"))
    found = list(problems(project))
    for problem in found:
        say((problem, "red"), err=True)
    return 1 if found else 0
