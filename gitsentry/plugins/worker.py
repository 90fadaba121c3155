"""The process in which one plugin hook runs: a JSON request on stdin, a JSON reply on stdout."""

import json
import os
import sys
from collections.abc import Iterable
from typing import Any

import msgspec
import pluggy

from gitsentry.base.errors import SentryError, describe
from gitsentry.base.plain import plain
from gitsentry.plugins.api import Context, Event, Finding, Hooks, Panel, Record, Verdict
from gitsentry.plugins.run import GROUPS

_RESULTS: dict[str, Any] = {
    "monitor": Verdict,
    "auditor": list[Finding],
    "panel": Panel,
    "integration": None,
}


def answer(request: dict[str, Any]) -> object:
    kind, name = request["kind"], request["name"]
    plugins = pluggy.PluginManager("gitsentry")
    plugins.add_hookspecs(Hooks)
    if not plugins.load_setuptools_entrypoints(GROUPS[kind], name):
        raise SentryError("it is not installed in gitsentry's environment")
    plugins.check_pending()
    hook = getattr(plugins.hook, kind)
    if not hook.get_hookimpls():
        raise SentryError(f"it has no function `{kind}` marked with @hookimpl")
    result = next(
        iter(
            hook(
                context=msgspec.convert(request["context"], Context),
                event=msgspec.convert(request.get("event"), Event | None),
                records=msgspec.convert(request.get("records", []), list[Record]),
            )
        ),
        None,
    )
    if result is None or kind == "integration":
        return None
    if kind == "auditor" and isinstance(result, Iterable):
        result = list(result)
    return plain(msgspec.convert(msgspec.to_builtins(result), _RESULTS[kind]))


def main() -> None:
    with open(os.dup(1), "w") as replies:
        os.dup2(2, 1)  # what a plugin prints must not pass for the reply
        try:
            reply = {"result": answer(json.load(sys.stdin))}
        except BaseException as error:
            reply = {"error": describe(error)}
        json.dump(reply, replies)


if __name__ == "__main__":
    main()
