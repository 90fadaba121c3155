"""The errors that reach a user: a one-line cause and what to do about it."""

import errno


class SentryError(Exception):
    exit_code = 2

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause.rstrip('.')}. {remedy}" if remedy else cause)
        self.cause = cause
        self.remedy = remedy


class Refused(SentryError):
    """The request was understood and turned down; nothing was changed."""

    exit_code = 1


class NotARepository(SentryError):
    pass


def describe(error: BaseException) -> str:
    """One line for any error, expected or not."""
    if isinstance(error, SentryError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full. Free some space and try again; nothing stored was damaged."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(f"{type(error).__name__}: {error}".split())
