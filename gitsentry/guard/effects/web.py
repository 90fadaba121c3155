"""HTTP requests that delete something, whatever their method is called."""

import re
from collections.abc import Iterator

from gitsentry.guard.effects.effect import ROUTINE, Effect
from gitsentry.guard.effects.scripts import read
from gitsentry.guard.effects.verbs import READS, words_in
from gitsentry.shell.call import Args, Call

_HTTPIE = ("http", "https", "xh")
_BODY = {
    "curl": "-d --data --data-raw --data-binary --data-urlencode --json -F --form",
    "wget": "--post-data --post-file --body-data --body-file",
    **dict.fromkeys(("gh", "glab"), "-f -F --field --raw-field --input"),
    **dict.fromkeys(_HTTPIE, "--raw"),
}
_METHOD = "-X --request --method"
_OTHER_VALUES = "-H --header -o --output -u --user -e --referer -A -b -w -q --jq"
_DELETES = frozenset("delete destroy purge drop wipe truncate terminate erase remove".split())
_PUT_BACK = frozenset("cache label labels reaction star assignees preview".split())
_DEVELOPMENT = r"(\w+://)?(localhost|127\.0\.0\.1|):[3458]0\d\d(/|$)"
_STRING = r'\\"(?:(?!\\").)*\\"|"(?:\\.|[^"\\])*"'  # in GraphQL, alone or inside JSON


def effects(call: Call) -> Iterator[Effect]:
    options = _BODY.get(call.program)
    if not options or (call.program in ("gh", "glab") and call.args[:1] != ("api",)):
        return
    given = Args(call.args, f"{options} {_METHOD} {_OTHER_VALUES}")
    urls, bodies, method = given.operands, given.values(options), given.value(_METHOD)
    if call.program in _HTTPIE:
        method, *urls = urls if "".join(urls[:1]).isupper() else ["", *urls]
        urls, bodies = (
            urls[:1],
            bodies + [item for item in urls[1:] if re.match(r"\w+:?=[^=]", item)],
        )
    bodies += [call.stdin] if call.stdin else []
    reads = method.upper() in ("GET", "HEAD", "OPTIONS") or given.has("-G --get")
    if reads or not (method or bodies):
        return
    urls += given.values("--url")
    names = [name for url in urls for name in _endpoint(url)]
    for body in bodies:
        file = re.fullmatch(r"(?:\w+=)?@(.+)", body)
        names += _operations(read(call.path(file[1])) if file else body)
    if name := next(filter(_deletes, names), None):
        local = any(re.match(_DEVELOPMENT, url) for url in urls)
        reason = f"asks a server to `{name}`"
        yield Effect(ROUTINE, reason, "save") if local else Effect(8, reason)


def _endpoint(url: str) -> list[str]:
    """The last part of the path, or the one before an id, and the action that a query names."""
    path, _, query = url.split("://")[-1].partition("?")
    parts = path.rstrip("/").split("/")[1:]
    before_id = [part for part in parts[-2:-1] if part.lower() in _DELETES]
    return [*parts[-1:], *before_id, *_operations(query)]


def _operations(body: str) -> list[str]:
    """The fields of a GraphQL mutation, and an action that is named as a parameter."""
    names = re.findall(r"(?i)(?:^|&)(?:action|_method)=(\w+)", body)
    if found := re.search(
        r"""(?s)(?:^\s*|query=\s*|query"\s*:\s*"(?:\s|\\n)*)mutation\b(.*)""", body
    ):
        fields = re.sub(_STRING, "", found[1].replace("\\n", " ")).partition("{")[2]
        names += re.findall(r"\b(\w+)\s*\(", fields) + re.findall(r"^\s*(\w+)", fields)
    return names


def _deletes(name: str) -> bool:
    words = words_in(name)
    return (
        bool(_DELETES.intersection(words)) and words[0] not in READS and _PUT_BACK.isdisjoint(words)
    )
