"""From a traced command to its effects."""

import os
import re
from collections.abc import Iterator

from gitsentry.guard.effects import files, git, protection
from gitsentry.guard.effects.effect import ROUTINE, Effect, Site
from gitsentry.guard.effects.places import losing
from gitsentry.guard.shell.call import SHELLS, UNKNOWN, Args, Call
from gitsentry.guard.shell.readonly import changes_nothing
from gitsentry.guard.shell.walk import Trace, trace

MAX_NESTING = 5
MAX_SCRIPT = 1 << 20  # of a file of statements that a database client is given
_INTERPRETERS = SHELLS | {"python", "node", "php", "ruby", "perl", "tsx", "ts-node", "source", "."}
_TASK_RUNNERS = ("make", "gmake", "just", "task", "invoke", "inv", "mage", "poe", "nox", "mise")
_SCRIPT_RUNNERS = ("npm", "yarn", "pnpm", "bun", "composer", "deno", "turbo", "nx")
_SQL_CLIENTS = ("psql", "mysql", "mariadb", "sqlite3", "duckdb", "sqlcmd", "cqlsh", "snowsql")


def judge(traced: Trace, site: Site, depth: int = 0) -> list[Effect]:
    found = list(protection.of_environment(traced.calls))
    for call in traced.calls:
        found += _of_call(call, site, depth)
    for defined in (call.args for call in traced.calls if call.program == "function"):
        uses = [call.stdin is not None for call in traced.calls if call.argv == defined]
        if uses[:3] == [False, True, False] and not any(
            c.argv != defined and c.stdin is not None for c in traced.calls
        ):
            found.append(Effect(9, "forks without end, which takes the machine down"))
    if not traced.complete:
        found.append(Effect(3, "could not be read in full", "save", destructive=False))
    return list(dict.fromkeys(found))


def _of_call(call: Call, site: Site, depth: int) -> Iterator[Effect]:
    found = list(files.effects(call, site))
    if call.argv and not changes_nothing(call):
        found += protection.effects(call)
        found += _of_program(call, site, depth)
    if site.harmless or site.destructive:
        from gitsentry.guard.effects.packs import command_matches

        if any(command_matches(pattern, call, strict=True) for pattern in site.harmless):
            found = [
                e._replace(action="save", score=ROUTINE)
                if e.action == "ask" and not e.always
                else e
                for e in found
            ]
        elif any(command_matches(pattern, call) for pattern in site.destructive):
            found.append(Effect(8, "is listed in risk.destructive"))
    return iter(found)


def _nested(text: str, call: Call, folder: str, site: Site, depth: int) -> Iterator[Effect]:
    if depth < MAX_NESTING:
        inner = trace(text, folder)
        calls = tuple(each._replace(remote=each.remote or call.remote) for each in inner.calls)
        yield from judge(inner._replace(calls=calls), site, depth + 1)


def _of_program(call: Call, site: Site, depth: int) -> Iterator[Effect]:
    if call.program == "git":
        yield from git.effects(call)
        for text in git.nested_commands(call, site):
            yield from _nested(text, call, git.subcommand(call)[2], site, depth)
        return
    from gitsentry.guard.effects import inline, packs, verbs

    if call.wraps or verbs.only_previews(call):
        return
    if source := inline.code_of(call):
        code = inline.Code(source)
        yield from code.effects()
        for path, change in code.changes():
            if effect := losing(call.path(path), change, site, remote=call.remote):
                yield effect._replace(score=6) if effect.score == 4 else effect
        for text in code.commands():
            yield from _nested(text, call, call.cwd, site, depth)
    elif call.program.rstrip("0123456789.") in _INTERPRETERS:
        if script := Args(call.args, "-W -X -r -d -I", ordered=True).operands:
            yield from _of_program(call._replace(argv=tuple(script)), site, depth)
    elif call.program in _TASK_RUNNERS or (
        call.program in _SCRIPT_RUNNERS and not packs.first_rule(call)
    ):
        given = Args(call.args, "-C -f -j --filter -w --workspace --prefix --cwd")
        if not given.has("-n"):
            tasks = given.operands if call.program in _TASK_RUNNERS else given.operands[:3]
            for name in filter(
                verbs.destructive_name, (t for t in tasks if "=" not in t and "/" not in t)
            ):
                yield Effect(7, f"runs `{name}`, whose name says that it discards data")
        if call.program in ("yarn", "pnpm", "bun") and given.operands[1:]:  # `pnpm prisma ...`
            argv = call.args[call.args.index(given.operands[0]) :]
            yield from files.effects(call._replace(argv=argv), site)
            if (rule := packs.first_rule(call._replace(argv=argv))) and rule.score:
                yield Effect(rule.score, rule.reason)
    elif rule := packs.first_rule(call):
        if rule.score:
            yield Effect(rule.score, rule.reason, "ask" if rule.score > ROUTINE else "save")
    elif call.program not in files.PROGRAMS:
        yield from _of_queries(call, site) or _of_words(call)


def _of_words(call: Call) -> list[Effect]:
    from gitsentry.guard.effects import verbs

    if call.program in _SQL_CLIENTS:
        return []
    if word := verbs.destructive_word(call):
        return [Effect(8, f"tells {call.program} to `{word}`")]
    if verbs.destructive_name(call.program):
        return [Effect(7, f"runs {call.program}, whose name says that it discards data")]
    if call.argv[0] == UNKNOWN and Args(call.args).has("-r") and Args(call.args).has("-f"):
        return [Effect(7, "runs a program that is known only then, with the options of `rm -rf`")]
    return []


def _of_queries(call: Call, site: Site) -> list[Effect]:
    """Statements count wherever they are handed to a program, except as a message or a name."""
    from gitsentry.guard.effects import queries, verbs

    texts = [call.stdin or ""]
    for before, arg in zip(call.argv, call.args, strict=False):
        name = arg.partition("=")[0] if arg.startswith("--") else before
        if name not in verbs.TEXT_OPTIONS or name == "--query" or call.program in _SQL_CLIENTS:
            texts.append(re.sub(r"^(--[\w-]+=|-[ceqQ](?=\w+ ))", "", arg))
    if call.program in _SQL_CLIENTS and not call.remote:
        names = Args(call.args, "-f --file -i").values("-f --file -i")
        for name in names + [name for operator, name in call.redirects if operator == "<"]:
            texts.append(_script(call.path(name)))
    reason = next(filter(None, map(queries.destroys, texts)), None)
    if reason and call.program in ("sqlite3", "duckdb"):
        database = "".join(Args(call.args, "-cmd -c").operands[:1])
        if database == ":memory:" or not database or queries.destroys(database):
            return []
        effect = losing(call.path(database), "empties", site, remote=call.remote)
        return (
            [effect._replace(score=max(effect.score, 6), reason=f"{reason} in {database}")]
            if effect
            else []
        )
    return [Effect(9, reason)] if reason else []


def _script(path: str) -> str:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(MAX_SCRIPT)
