"""Where this user's keys are kept: the environment, an owner-only file, or the OS keychain."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from gitsentry.base import disk
from gitsentry.base.errors import SentryError
from gitsentry.project import Project, user_data_dir
from gitsentry.sync.keys import Key
from gitsentry.sync.settings import KEY_FILE

VARIABLE = "GITSENTRY_SYNC_KEY"
KEYCHAIN = "the OS keychain"
FILE_LIMIT = 64 << 10
_ENTRY = ("gitsentry", "sync")


class Held(NamedTuple):
    key: Key
    place: str
    new: bool = False


def parse(text: str, place: str) -> list[Key]:
    """The keys of an age identity file. No error quotes the text."""
    lines = (line.strip() for line in text.removeprefix("\ufeff").splitlines())
    with suppress(ValueError):
        if keys := [Key(line.upper()) for line in lines if line and not line.startswith("#")]:
            return keys
    raise SentryError(
        f"{place} does not hold an age identity",
        "It takes the line starting AGE-SECRET-KEY- from `git sentry sync key export`.",
    )


def identity_file(keys: list[Key]) -> str:
    return "".join(f"# public key: {key.public}\n{key.secret}\n" for key in keys)


def held(project: Project) -> Iterator[Held]:
    """The user's keys, preferred first. The keychain is slow, so it is asked last."""
    if text := os.environ.get(VARIABLE, "").strip():
        yield from (Held(key, VARIABLE) for key in parse(text, VARIABLE))
        return
    path = _file(project)
    yield from (Held(key, path) for key in _in_file(path))
    if not project.settings.get(KEY_FILE):
        yield from (Held(key, KEYCHAIN) for key in _in_keychain() or ())


def own(project: Project) -> Held:
    """The preferred key, generated if there is none."""
    if found := next(held(project), None):
        return found
    key = Key()
    return Held(key, keep(project, [key]), new=True)


def keep(project: Project, keys: list[Key]) -> str:
    """Store keys beside those already held, which other brains may need. Returns where."""
    os.makedirs(user_data_dir(), 0o700, exist_ok=True)
    with disk.locked(os.path.join(user_data_dir(), "sync-key.lock")):
        path = _file(project)
        in_file = project.settings.get(KEY_FILE) or os.path.exists(path)
        if not in_file and _add_to_keychain(keys):
            return KEYCHAIN
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        disk.write_atomic(path, identity_file(_distinct([*keys, *_in_file(path)])).encode())
        return path


def export(project: Project, path: str = "") -> str:
    """Every held key as an identity file, which is also written to `path` if that is given."""
    if not (keys := _distinct([found.key for found in held(project)])):
        raise SentryError("there is no sync key yet", "`git sentry sync init URL` makes one.")
    if path:
        _require_outside(project, path)
        if os.path.lexists(path):
            raise SentryError(f"{path} exists already", "Give another name.")
        disk.write_atomic(path, identity_file(keys).encode())
    return identity_file(keys)


def _file(project: Project) -> str:
    if not (chosen := project.settings.get(KEY_FILE)):
        return os.path.join(user_data_dir(), "sync.key")
    path = os.path.abspath(os.path.expanduser(chosen))
    _require_outside(project, path)
    return path


def _require_outside(project: Project, path: str) -> None:
    if not project.is_global and project.repo.relative(os.path.realpath(path)) is not None:
        raise SentryError(f"the key file {path} is inside the repository", "Keep it elsewhere.")


def _in_file(path: str) -> list[Key]:
    if not os.path.exists(path):
        return []
    if sys.platform != "win32" and os.stat(path).st_mode & 0o077:
        raise SentryError(f"other users can read the key file {path}", "Run `chmod 600` on it.")
    return parse(disk.read_text(path, FILE_LIMIT), path)


def _in_keychain() -> list[Key] | None:
    """None when there is no keychain or it is locked."""
    import keyring

    try:
        text = keyring.get_password(*_ENTRY)
    except Exception:  # each backend has errors of its own
        return None
    return parse(text.replace(" ", "\n"), KEYCHAIN) if text else []


def _add_to_keychain(keys: list[Key]) -> bool:
    import keyring

    if (known := _in_keychain()) is None:
        return False
    text = " ".join(key.secret for key in _distinct([*keys, *known]))
    try:
        keyring.set_password(*_ENTRY, text)
        return keyring.get_password(*_ENTRY) == text  # the null backend forgets in silence
    except Exception:
        return False


def _distinct(keys: list[Key]) -> list[Key]:
    return list({key.public: key for key in keys}.values())
