"""Containers, images and databases that a call makes or removes, by a name that says where."""

from typing import NamedTuple

from gitsentry.shell.call import UNKNOWN, Args, Call
from gitsentry.shell.wrappers import CONTAINER_OPTIONS

_ENGINES = ("docker", "podman", "nerdctl")
_ENGINE_OPTIONS = "-H --host -c --context --config --url --connection -n --namespace"
_SERVER_OPTIONS = "-h --host -p --port"
_PLACES = ("DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST", "PGHOST", "PGPORT", "PGSERVICE")
_VERBS = {"container": {"remove": "rm"}, "image": {"rm": "rmi", "remove": "rmi"}}


class Things(NamedTuple):
    made: tuple[str, ...] = ()  # if it succeeds, none of these is from before
    removed: tuple[str, ...] = ()
    id_prefix: str = ""  # set if it prints the new container's id, which is a name after this


def of(call: Call) -> Things:
    if call.remote or UNKNOWN in "".join(call.args):
        return Things()
    if call.program in ("createdb", "dropdb"):
        given = Args(
            call.args, f"{_SERVER_OPTIONS} -U --username -O --owner -T --template -E -l -D"
        )
        place = _place(call, "database", given.value("-h --host"), given.value("-p --port"))
        names = tuple(place + name for name in given.operands[:1])
        return Things(made=names) if call.program == "createdb" else Things(removed=names)
    return _of_engine(call) if call.program in _ENGINES else Things()


def _of_engine(call: Call) -> Things:
    own = Args(call.args, _ENGINE_OPTIONS, ordered=True)
    verb, *args = own.operands or [""]
    if verb in _VERBS and args:
        verb, args = _VERBS[verb].get(args[0], args[0]), args[1:]
    container, image = (
        _place(call, kind, call.program, *own.values(_ENGINE_OPTIONS))
        for kind in ("container", "image")
    )
    if verb in ("run", "create"):
        given = Args(args, CONTAINER_OPTIONS, ordered=True)
        detached = verb == "create" or given.has("-d --detach")
        names = given.values("--name") if detached or not given.has("--rm") else []
        return Things(tuple(container + name for name in names), (), container if detached else "")
    if verb == "build" and not Args(args).has("--push -o --output --check"):
        tags = Args(args, "-t --tag").values("-t --tag")
        return Things(tuple(image + tag.removesuffix(":latest") for tag in tags))
    given = Args(args)
    if verb in ("rm", "rmi") and not given.has("-a --all --filter --latest --cidfile"):
        place = container if verb == "rm" else image
        return Things(removed=tuple(place + n.removesuffix(":latest") for n in given.operands))
    return Things()


def _place(call: Call, *parts: str) -> str:
    variables = {**call.exported, **call.env}
    return " ".join((*parts, *(variables[name] for name in _PLACES if name in variables), ""))
