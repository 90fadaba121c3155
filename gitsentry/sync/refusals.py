"""The reasons for which a remote is not believed. Each is raised before anything changes."""

from gitsentry.base.errors import Refused

REPAIR = "Nothing was changed. `git sentry sync --repair` rebuilds the remote from this machine."


class WrongKey(Refused):
    def __init__(self, detail: str, remedy: str = "") -> None:
        super().__init__(
            f"wrong key: {detail}",
            remedy
            or "Bring the right one with `git sentry sync key import`, or have the owner add "
            "the public key that `git sentry sync key show` prints.",
        )


class Tampered(Refused):
    def __init__(self, name: str) -> None:
        super().__init__(f"tampered or truncated object on the remote: {name}", REPAIR)


class Forged(Refused):
    def __init__(self, name: str) -> None:
        super().__init__(f"forged object on the remote: {name} has no valid signature", REPAIR)


class RolledBack(Refused):
    def __init__(self, detail: str) -> None:
        super().__init__(f"the remote was rolled back: {detail}", REPAIR)


class OtherProject(Refused):
    def __init__(self, detail: str, remedy: str = "Give each brain its own URL.") -> None:
        super().__init__(f"another project's brain: {detail}", remedy)


class UnknownOwner(Refused):
    def __init__(self, fingerprint: str) -> None:
        super().__init__(
            f"unknown owner: this brain is signed by {fingerprint}, so it may be forged",
            "Ask its owner for the fingerprint that `git sentry sync key list` shows there, "
            "and pass it with --trust.",
        )
