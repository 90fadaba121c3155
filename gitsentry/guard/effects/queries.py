"""Statements in SQL and other query languages that discard data."""

import re

_QUOTED = r"""'(?:[^'\\]|\\.|'')*'|--[ \t][^\n]*|^--[^\n]*|/\*.*?\*/"""
_NAME = r"""[\w."`\[\]$:*\ufffc-]+"""
_OBJECTS = (
    "table|database|schema|keyspace|index|view|materialized view|user|role|owned|type|sequence"
    "|function|procedure|trigger|extension|tablespace|measurement|series|collection|partition"
    "|publication|subscription|stream|warehouse|stage|policy|external table|constraint|graph"
)
_DESTROYS = (
    (rf"drop ({_OBJECTS}) \S", "drops a database object"),
    (
        rf"truncate (table |only )*{_NAME}( ?, ?{_NAME})*( (cascade|restart|restrict|on)\b.*)?$",
        "empties a table",
    ),
    (
        rf"(with .*[( ])?delete (\w+ )?from {_NAME}( (as )?\w+)?($|\)| (where|using|returning"
        r"|limit|order|join|inner|left)\b)",
        "deletes rows",
    ),
    (rf"delete {_NAME} where ", "deletes rows"),
    (
        rf"update {_NAME}( \w+)? set (?!.*\bwhere\b(?! (1 ?= ?1|true)$))",
        "overwrites every row of a table",
    ),
    (
        r"alter table .* (drop (?!not null|default|constraint|index|foreign)|delete |truncate )",
        "drops part of a table",
    ),
    (r"insert overwrite |create or replace table ", "replaces a table"),
    (r"(match|optional match) ?\(.*\bdelete ", "deletes nodes from a graph"),
    (r"(flush_?all|flushdb)( a?sync)?$", "empties a key-value store"),
    (r"\.restore \S", "replaces the database"),
    (r"purge (binary|master) logs|reset master", "deletes the database's logs"),
)
_BUILDS = r"'((?:drop|truncate|delete) [^']*)'"
_HINTS = "restore drop truncate delete update overwrite replace flush purge reset".split()


def generates(text: str) -> str | None:
    """What the statements would discard that `text` builds in its strings."""
    return next(filter(None, (destroys(f"{s}x") for s in re.findall(_BUILDS, text.lower()))), None)


def destroys(text: str) -> str | None:
    """What the statements in `text` would discard. Strings and comments in them are harmless."""
    lowered = text.lower()
    if not any(hint in lowered for hint in _HINTS):
        return None
    if re.search(r"\\gexec|\bexec(ute)?( immediate| format)?[ (]+'", lowered) and (
        reason := generates(lowered)
    ):
        return reason
    bare = re.sub(_QUOTED, lambda m: "''" if m[0][0] == "'" else " ", lowered, flags=re.S | re.M)
    statements = [
        " ".join(part.split())[:2000] for part in re.split(r";|^go$|^\\\w.*$", bare, flags=re.M)
    ]
    statements = [statement for statement in statements if statement]
    if (
        statements[-1:] == ["rollback"]
        and statements[0].startswith(("begin", "start tr"))
        and "commit" not in statements
    ):
        return None
    for statement in statements:
        statement = re.sub(r"^(explain \(?analyze\)?|do \$\$ begin|begin) ", "", statement)
        for pattern, reason in _DESTROYS if any(hint in statement for hint in _HINTS) else ():
            if re.match(pattern, statement):
                return reason
    return None
