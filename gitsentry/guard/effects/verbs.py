"""Reading the intent of a program that no rule names from the words that it is given."""

import re

from gitsentry.shell.call import Call

_DESTROYS = frozenset(
    """delete del destroy drop purge prune truncate wipe erase nuke terminate teardown obliterate
    expunge shred flushall flushdb unpublish yank deregister deprovision decommission undeploy
    annihilate rmdir rmr dropdb dropall deleteall""".split()
)
# Destructive as a subcommand; in the name of a script or task, only beside a word for data.
_OFTEN = frozenset("rm remove reset flush revoke discard forget unregister evict".split())
_WITH_DATA = frozenset(
    "clear clean fresh rollback empty recreate restore revert undo downgrade".split()
)
_DATA = frozenset(
    """db dbs database databases data schema schemas table tables migrate migration migrations
    queue queues bucket buckets volume volumes storage prod production users records backups
    backup snapshots cluster infra stack index indices collection topic everything
    accounts""".split()
)
_MACHINES = frozenset("server servers instance droplet vm linode linodes".split())
_TEARS_DOWN = frozenset("destroy nuke wipe teardown undeploy deprovision decommission".split())
_REBUILT = frozenset("cache caches deps dependencies imports unused test tests fixtures".split())
# After one of these, the words that follow are names and not verbs.
READS = frozenset(
    """list ls get describe show create add new init view inspect status help info explain wait
    install generate validate lint check plan diff find cat print edit open update set
    tag""".split()
)
_USUALLY_READS = frozenset(
    "run test search build logs log start query grep docs doc man exec".split()
)
_INSPECTS = frozenset("analyze analyse classify parse scan judge score audit test".split())
TEXT_OPTIONS = frozenset(
    """-k -m -t -g -p -run --grep --filter --name --title --message --body --label --description
    --comment --text --notes --subject --prompt --pattern --match --tag --tags --search --exclude
    --ignore --skip --only --testNamePattern --query --output -o --event --reason
    --action-names --actions --status --method --verb --type""".split()
)
_OPTIONS = (
    r"--(force-reset|accept-data-loss|(delete|destroy|purge|wipe|drop|truncate|erase|nuke|prune"
    r"|unregister|remove|clear)(-(all|data|db|database|tables?|existing|volumes?|everything|files"
    r"|storage|namespaces?))(-\w+)?|delete|destroy|purge|wipe|drop|truncate|erase|nuke|unregister"
    r"|(reset|recreate)-(db|data|database))(=true)?"
)
_RUN_TOGETHER = r"(delete|destroy|purge|erase|wipe)(?!d|r\b|ed|ing)[a-z]{3}"  # deletelocalsnapshots
_PREVIEWS = frozenset(
    """--help --version --dry-run --dryrun --dry_run -dry-run --dry --what-if -whatif --whatif
    --pretend --noop --no-op --no-act --simulate --preview --preview-only --plan -help --usage
    --generate-cli-skeleton --just-print --print-only --validate-only""".split()
)


def only_previews(call: Call) -> bool:
    """A dry run, or a request for help."""
    args = call.args
    for arg in args:
        name, _, value = arg.lower().partition("=")
        if name in _PREVIEWS and value not in ("false", "none", "0", "no") and name != "--version":
            return True
    asks_help = args[-1:] == ("-h",) and call.program not in ("shutdown", "halt")
    return (
        asks_help
        or args in (("--version",), ("-V",))
        or args[:1] == ("help",)
        or (call.program == "aws" and args[-1:] == ("help",))
    )


def words_in(word: str) -> list[str]:
    return re.split(r"[-_:. ]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "-", word).lower().strip("-_"))


def destructive_name(name: str) -> bool:
    """For the name of a script or a task: `db:reset`, `drop_tables.sh`, `destroy`."""
    parts = set(words_in(re.sub(r"\.(sh|py|js|ts|rb|mjs|ps1)$", "", name)))
    if parts & (_REBUILT | READS | {"dry", "preview"}):
        return False
    final = {"destroy", "nuke", "wipe", "purge", "teardown", "dropdb", "resetdb", "undeploy"}
    harms = parts & (_DESTROYS | _OFTEN | _WITH_DATA) or {"down", "migrate"} <= parts
    return bool(
        parts & final or (harms and parts & (_DATA | ({"all"} if parts & _DESTROYS else set())))
    )


def inspects(call: Call) -> bool:
    """Whether its subcommand or name says that it only looks at what it is given."""
    first = "".join(call.args[:1])
    said = {*words_in(call.program), first} & (_INSPECTS | {"check", "explain", "lint", "validate"})
    return bool(said) and not {"run", "exec"}.intersection((*words_in(call.program), *call.args))


def names_lasting_things(call: Call) -> bool:
    """Whether its words speak of data, of machines, or of tearing something down."""
    texts = (arg for arg in (call.program, *call.args) if "/" not in arg and " " not in arg)
    words = {word for text in texts for word in words_in(text.replace("=", "-"))}
    return not words.isdisjoint(_DATA | _MACHINES | _TEARS_DOWN)


def destructive_word(call: Call) -> str | None:
    """The subcommand or option that says this call destroys something."""
    seen: set[str] = set()
    previous, count = "", 0
    for word in call.args:
        follows_option = previous.startswith("-") and "=" not in previous
        is_text, previous = previous in TEXT_OPTIONS, word
        if word == "--" or count > 4:
            break
        if is_text or word.startswith("-") or not re.fullmatch(r"[A-Za-z][\w:-]*", word):
            continue
        parts = words_in(word)
        seen |= set(parts)
        count += not follows_option
        ends = {parts[0], parts[-1], *(words_in(piece)[0] for piece in word.split(":"))}
        if parts[0] in READS or parts[-1] in READS or word in _USUALLY_READS:
            if not follows_option and parts[0] not in _DESTROYS:
                return None
        elif (
            ends & (_DESTROYS | _OFTEN)
            or (ends & _WITH_DATA and seen & _DATA)
            or (ends & {"rebuild", "reimage", "reinstall"} and seen & _MACHINES)
            or (word == "uninstall" and call.program.endswith(("ctl", "adm", "k8s")))
            or re.match(_RUN_TOGETHER, word)
        ):
            following = call.args[call.args.index(word) + 1 :][:1]
            return None if {"cache", "caches"} & {*seen, *following} else word
    for arg, value in zip(call.args, (*call.args[1:], ""), strict=False):
        if re.fullmatch(_OPTIONS, arg) and not re.fullmatch(r"[\d.]+", value):  # --truncate 80
            return arg
    return None
