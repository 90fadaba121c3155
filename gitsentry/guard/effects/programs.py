"""What can be told of a program: that it is the project's own, and which database it uses."""

import os
import re

from gitsentry.guard.effects.places import GENERATED, within
from gitsentry.guard.effects.scripts import read
from gitsentry.guard.effects.verbs import inspects
from gitsentry.shell.call import UNKNOWN, Args, Call

# A manifest, and the part of it that names the programs which the project builds.
_MANIFESTS = {
    "pyproject.toml": r"(?m)^\[(?:project|tool\.poetry)\.scripts\][^[]*",
    "package.json": r'"bin"\s*:\s*\{[^}]*|"name"\s*:\s*"[^"]*"(?=[\s\S]*"bin"\s*:\s*")',
    "Cargo.toml": r'(?m)^\[(?:package|\[bin\])\][^[]*?^name\s*=\s*"[^"]*"',
    "go.mod": r"(?m)(?<=/)[\w-]+(?=(?:/v\d+)?\s*$)",
}
_PROGRAM_FOLDERS = ("cmd/{}", "{}/__main__.py", "src/{}/__main__.py")
# Frameworks that keep a database for each environment, and the variable that picks it.
_ENVIRONMENTS = {
    **dict.fromkeys(("rails", "rake"), "RAILS_ENV"),
    **dict.fromkeys(("knex", "sequelize", "sequelize-cli"), "NODE_ENV"),
    "mix": "MIX_ENV",
    "console": "APP_ENV",
}
# In a program's name or first words, and in its arguments or variables.
_DATABASE_NAME = (
    r"sql|(^|[-_:])(db|database|d1|query|execute)|db\b|cli(ent)?$|shell|^(pg|mongo|clickhouse"
    r"|cockroach|influx|trino|presto|beeline|hive|impala|bq|snow|turso|dolt|athena|spanner|crash)"
)
_CONNECTION = (
    r"(?i)^(-[eq]|--(execute|query|sql|statement|host|db|database|dsn|url|conn)\b.*)$"
    r"|\b(postgres\w*|mysql|mariadb|sqlite|mssql|jdbc|clickhouse):|^(PG|MYSQL_|DB_)|DATABASE_URL"
)


def is_own(call: Call, root: str) -> bool:
    """A file of the project, or a program that it builds; never one that it only installs."""
    if call.remote or UNKNOWN in call.argv[0]:
        return False
    path = os.path.normpath(call.path(call.argv[0]))
    installed = {*GENERATED, "vendor"}.intersection(path.removeprefix(root).split(os.sep))
    if within(path, root) and not installed and ("/" in call.argv[0] or os.path.isfile(path)):
        return True
    name = call.program.partition(".")[0]  # of `python -m package.cli` too
    if name and any(os.path.exists(os.path.join(root, f.format(name))) for f in _PROGRAM_FOLDERS):
        return True
    for manifest, part in _MANIFESTS.items():
        text = read(os.path.join(root, manifest))
        found = re.findall(part, text.partition("\n")[0] if manifest == "go.mod" else text)
        if name in re.findall(r"[\w-]+", " ".join(found)):
            return True
    return False


def reaches_database(call: Call) -> bool:
    """Without a sign of that, a statement that it is given is only text."""
    if re.search(r"pars|lint|fmt|format|fluff|glot", call.program) or inspects(call):
        return False
    names = [call.program, *(arg for arg in call.args[:3] if re.fullmatch(r"[\w:-]+", arg))]
    return any(re.search(_DATABASE_NAME, name) for name in names) or any(
        re.search(_CONNECTION, word) for word in (*call.args, *call.env, *call.exported)
    )


def on_test_database(call: Call) -> bool:
    """Its tests fill that database anew on each run. An address may point anywhere, though."""
    if not (variable := _ENVIRONMENTS.get(call.program)):
        return False
    given = dict(arg.split("=", 1) for arg in call.args if re.match(r"\w+=", arg))
    settings = {**call.exported, **call.env, **given}
    options = Args(call.args, "-e --env --environment")
    chosen = options.value("-e --env --environment") or settings.get(variable)
    elsewhere = any(name.endswith("DATABASE_URL") for name in (*os.environ, *settings))
    every = any(arg.endswith(":all") for arg in call.args)
    return chosen == "test" and not (elsewhere or every or options.has("--url --connection"))
