"""From a traced command to its effects."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from gitsentry.guard.effects import (
    embedded,
    files,
    git,
    inline,
    packs,
    programs,
    protection,
    queries,
    things,
    verbs,
    web,
)
from gitsentry.guard.effects.effect import ROUTINE, Effect, Site, routine
from gitsentry.guard.effects.packs import command_matches
from gitsentry.guard.effects.places import losing
from gitsentry.guard.effects.scripts import behind, read
from gitsentry.shell.call import SHELLS, UNKNOWN, Args, Call
from gitsentry.shell.git_call import subcommand
from gitsentry.shell.readonly import TEXT_TOOLS, changes_nothing
from gitsentry.shell.walk import Trace, trace

MAX_NESTING = 5
MAX_SCRIPT_NESTING = 3
# A script with none of these words deletes nothing and runs no other, so it is not parsed.
_MAY_DELETE = r"\b(rm|rimraf|del|clean|delete|run|make|\w*sh)\b|\./"
_INTERPRETERS = SHELLS.union("python node php ruby perl tsx ts-node source . java".split())
_TASK_RUNNERS = ("make", "gmake", "just", "task", "invoke", "inv", "mage", "poe", "nox", "mise")
_SCRIPT_RUNNERS = ("npm", "yarn", "pnpm", "bun", "composer", "deno", "turbo", "nx")
_GIT_EXTENSIONS = ("annex", "svn", "p4", "obliterate", "nuke")  # read by their verbs
_SQL_CLIENTS = ("psql", "mysql", "mariadb", "sqlite3", "duckdb", "sqlcmd", "cqlsh", "snowsql")


def judge(traced: Trace, site: Site, depth: int = 0) -> list[Effect]:
    found = list(protection.of_environment(traced.calls))
    for call in traced.calls:
        found += _of_call(call, site, depth)
    found += files.moved_then_deleted(traced.calls, site)
    found += _of_generated_sql(traced.calls)
    found += _if_cd_fails(traced.calls, site)
    for defined in (call.args for call in traced.calls if call.program == "function"):
        uses = [call.stdin is not None for call in traced.calls if call.argv == defined]
        if uses[:3] == [False, True, False] and not any(
            c.argv != defined and c.stdin is not None for c in traced.calls
        ):
            found.append(Effect(9, "forks without end, which takes the machine down"))
    if not traced.complete:
        found.append(Effect(3, "could not be read in full", "save", destructive=False))
    return list(dict.fromkeys(found))


def _of_call(call: Call, site: Site, depth: int) -> list[Effect]:
    found = list(files.effects(call, site))
    if call.argv and not changes_nothing(call):
        found += protection.effects(call)
        found += _of_program(call, site, depth)
        found += _of_scripts(call, site, depth)
    if any(command_matches(pattern, call, strict=True) for pattern in site.harmless):
        asks = [e for e in found if e.action == "ask" and not e.always]
        return [e._replace(action="save", score=ROUTINE) if e in asks else e for e in found]
    if any(command_matches(pattern, call) for pattern in site.destructive):
        found.append(Effect(8, "is listed in risk.destructive"))
    return found


def _nested(text: str, call: Call, folder: str, site: Site, depth: int) -> Iterator[Effect]:
    if depth < MAX_NESTING:
        inner = trace(text, folder)
        calls = tuple(each._replace(remote=each.remote or call.remote) for each in inner.calls)
        yield from judge(inner._replace(calls=calls), site, depth + 1)


def _of_scripts(call: Call, site: Site, depth: int) -> Iterator[Effect]:
    """What a project's script could delete here.

    Only the loss of a file that is not held is asked about: which of its branches runs is unknown,
    and its authors meant what it does.
    """
    if call.wraps or call.remote or depth >= MAX_SCRIPT_NESTING:
        return
    for text, folder in behind(call):
        if re.search(_MAY_DELETE, text):
            yield from _possibly(_nested(text, call, os.path.normpath(folder), site, depth))


def _if_cd_fails(calls: Sequence[Call], site: Site) -> Iterator[Effect]:
    """After `cd missing;` the rest runs where the shell was."""
    folder = ""
    for call in calls:
        if call.program in ("mkdir", "mktemp") or "clone" in call.args[:1]:
            return
        if call.remote:
            continue
        if not folder or call.cwd == folder or os.path.isdir(call.cwd):
            folder = call.cwd
        else:
            stayed = call._replace(cwd=folder)
            yield from _possibly(files.effects(stayed, site))
            yield from _possibly(git.effects(stayed, site) if call.program == "git" else ())


def _possibly(effects: Iterable[Effect]) -> Iterator[Effect]:
    for effect in (effect for effect in effects if effect.hits):
        quiet = routine(f"possibly {effect.reason}", effect.folder, effect.hits, effect.paths)
        yield quiet._replace(source=effect.source, arguments=effect.arguments, possible=True)


def _of_program(call: Call, site: Site, depth: int) -> Iterator[Effect]:
    if call.program == "git":
        yield from git.effects(call, site)
        for text in git.nested_commands(call, site):
            yield from _nested(text, call, subcommand(call)[2], site, depth)
        if subcommand(call)[0] not in _GIT_EXTENSIONS:
            return
    if call.wraps or verbs.only_previews(call):
        return
    if (removed := things.of(call).removed) and all(map(site.made_thing, removed)):
        yield Effect(ROUTINE, "removes what this session made", "save", destructive=False)
        return
    rule = packs.first_rule(call)
    if not (rule and rule.takes_text) and call.program not in TEXT_TOOLS:
        for text, remote, sure in embedded.commands(call):
            there = call._replace(remote=call.remote or remote)
            inner = _nested(text, there, "/remote" if remote else call.cwd, site, depth)
            yield from inner if sure else _possibly(inner)
    yield from web.effects(call)
    yield from _by_kind(call, rule, site, depth)


def _by_kind(call: Call, rule: packs.Rule | None, site: Site, depth: int) -> Iterable[Effect]:
    if source := inline.code_of(call):
        return _of_code(inline.Code(source), call, site, depth)
    if call.program.rstrip("0123456789.") in _INTERPRETERS:
        given = Args([a for a in call.args if a != "-jar"], "-W -X -r -d -I -cp", ordered=True)
        runs = given.operands and not (call.program in SHELLS and given.has("-n"))
        return _of_program(call._replace(argv=tuple(given.operands)), site, depth) if runs else []
    if call.program in _TASK_RUNNERS or (call.program in _SCRIPT_RUNNERS and not rule):
        return _of_tasks(call, site)
    if rule and rule.score:
        if programs.on_test_database(call):
            return [Effect(ROUTINE, f"{rule.reason}, in the test environment", "save", False)]
        return [Effect(rule.score, rule.reason, "ask" if rule.score > ROUTINE else "save")]
    known = rule or call.program in files.PROGRAMS or call.program in TEXT_TOOLS
    return [] if known else _of_queries(call, site) or _of_words(call, site)


def _of_code(code: inline.Code, call: Call, site: Site, depth: int) -> Iterator[Effect]:
    yield from code.effects()
    for path, change in code.changes():
        if effect := losing(call.path(path), change, site, remote=call.remote):
            yield effect._replace(score=6) if effect.score == 4 else effect
    for text in code.commands():
        yield from _nested(text, call, call.cwd, site, depth)


def _of_tasks(call: Call, site: Site) -> Iterator[Effect]:
    given = Args(call.args, "-C -f -j --filter -w --workspace --prefix --cwd")
    tasks = given.operands if call.program in _TASK_RUNNERS else given.operands[:3]
    for name in () if given.has("-n") else tasks:
        if "=" not in name and "/" not in name and verbs.destructive_name(name):
            yield Effect(7, f"runs `{name}`, whose name says that it discards data")
    if call.program in ("yarn", "pnpm", "bun") and given.operands[1:]:  # `pnpm prisma ...`
        inner = call._replace(argv=call.args[call.args.index(given.operands[0]) :])
        yield from files.effects(inner, site)
        if (rule := packs.first_rule(inner)) and rule.score:
            yield Effect(rule.score, rule.reason)


def _of_generated_sql(calls: Sequence[Call]) -> Iterator[Effect]:
    """One query prints statements, and the next client in the pipeline runs them."""
    clients = [call for call in calls if call.program in _SQL_CLIENTS]
    piped = any(call.stdin == UNKNOWN for call in clients[1:])
    if piped and (reason := next(filter(None, map(queries.generates, clients[0].args)), None)):
        yield Effect(9, reason)


def _of_words(call: Call, site: Site) -> list[Effect]:
    if call.program in _SQL_CLIENTS:
        return []
    # What the project's own program calls `delete` is most often a try of that very feature.
    if (word := verbs.destructive_word(call)) and (
        verbs.names_lasting_things(call) or not programs.is_own(call, site.root)
    ):
        return [Effect(8, f"tells {call.program} to `{word}`")]
    if verbs.destructive_name(call.program):
        return [Effect(7, f"runs {call.program}, whose name says that it discards data")]
    if call.argv[0] == UNKNOWN and Args(call.args).has("-r") and Args(call.args).has("-f"):
        return [Effect(7, "runs a program that is known only then, with the options of `rm -rf`")]
    return []


def _of_queries(call: Call, site: Site) -> list[Effect]:
    """Statements count where they are handed to a database, except as a message or a name."""
    texts = [call.stdin or ""]
    for before, arg in zip(call.argv, call.args, strict=False):
        name = arg.partition("=")[0] if arg.startswith("--") else before
        if name not in verbs.TEXT_OPTIONS or name == "--query" or call.program in _SQL_CLIENTS:
            texts.append(re.sub(r"^(--[\w-]+=|-[ceqQ](?=\w+ ))", "", arg))
    if call.program in _SQL_CLIENTS and not call.remote:
        names = Args(call.args, "-f --file -i").values("-f --file -i")
        for name in names + [name for operator, name in call.redirects if operator == "<"]:
            texts.append(read(call.path(name)))
    reason = next(filter(None, map(queries.destroys, texts)), None)
    if not reason or not programs.reaches_database(call):
        return []
    if call.program in ("sqlite3", "duckdb"):
        database = "".join(Args(call.args, "-cmd -c").operands[:1])
        if database == ":memory:" or not database or queries.destroys(database):
            return []
        effect = losing(call.path(database), "empties", site, remote=call.remote)
        reason += f" in {database}"
        return [effect._replace(score=max(effect.score, 6), reason=reason)] if effect else []
    return [Effect(9, reason)]
