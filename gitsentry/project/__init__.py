"""The one object that every operation takes: a repository, its settings and its stored data."""

import os
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from gitsentry.base import clock
from gitsentry.base.errors import NotARepository, SentryError, describe
from gitsentry.base.state import State, file_name
from gitsentry.config.general import AUTO_MAINTAIN, LEVEL
from gitsentry.config.settings import Settings
from gitsentry.detect.settings import RULES
from gitsentry.detect.source import Known, Rules
from gitsentry.git.repo import Repo
from gitsentry.project.vault import Vault

if TYPE_CHECKING:
    from gitsentry.brain.catalog import Catalog
    from gitsentry.brain.ledger import Ledger
    from gitsentry.brain.store import Store
    from gitsentry.project.env_files import EnvFiles

# What hosts set for the commands that their agents run.
_AGENT_SIGNS = (
    *("CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "GEMINI_CLI", "OPENCODE"),
    *("CURSOR_AGENT", "COPILOT_CLI"),
)


def user_data_dir() -> str:
    """The user-wide folder: the global brain, models, skill packages."""
    if chosen := os.environ.get("GITSENTRY_HOME"):
        return os.path.abspath(chosen)
    import platformdirs

    return platformdirs.user_data_dir("gitsentry", appauthor=False)


def current_session() -> str:
    """The agent session that this process was started from, if any."""
    return os.environ.get("GITSENTRY_SESSION") or os.environ.get("CLAUDE_CODE_SESSION_ID", "")


def run_by_agent() -> bool:
    return any(map(os.environ.get, _AGENT_SIGNS))


def redact(text: str) -> str:
    """By the built-in rules alone, for where no project is at hand. See `Project.redact`."""
    from gitsentry.detect.redaction import redact as scrub

    return scrub(text)


def safe_message(message: str, project: "Project | None" = None) -> str:
    """For errors: by those of the user's rules that can be read, by default the rules here."""
    from gitsentry.detect.redaction import redact as scrub

    rules = Rules()
    with suppress(SentryError, OSError):
        project = project or Project.covering()
    with suppress(SentryError, OSError):
        rules = Rules(Settings(project._repo if project else None, lenient=True).get(RULES))
        rules = rules._replace(known=project._known_values() if project else ())
    return scrub(message, "", rules)


def safe_description(error: Exception, project: "Project | None" = None) -> str:
    """An unexpected error may quote the input that it choked on."""
    try:
        return safe_message(describe(error), project)[:500]
    except Exception:
        return type(error).__name__


class Project:
    def __init__(self, repo: Repo | None, *, lenient: bool = False) -> None:
        self._repo = repo
        self.home = os.path.join(repo.common_dir if repo else user_data_dir(), "sentry")
        self.settings = Settings(repo, lenient=lenient)

    @classmethod
    def open(cls, path: str | None = None, *, lenient: bool = False) -> "Project":
        """The repository at `path`; by default the one that git would use here."""
        return cls(Repo.discover(path), lenient=lenient)

    @classmethod
    def covering(cls, path: str | None = None, *, lenient: bool = False) -> "Project":
        """The project whose save points hold `path`.

        A submodule or nested repository belongs to the project around it, unless it has a
        store of its own.
        """
        nearest = repo = Repo.discover(path)
        while not os.path.isdir(os.path.join(repo.common_dir, "sentry")):
            outer = repo.enclosing()
            if outer is None:
                return cls(nearest, lenient=lenient)
            repo = outer
        return cls(repo, lenient=lenient)

    @classmethod
    def user_wide(cls, *, lenient: bool = False) -> "Project":
        """The global brain, which belongs to no repository."""
        return cls(None, lenient=lenient)

    @classmethod
    def anywhere(cls, *, lenient: bool = False) -> "Project":
        """The repository here; outside one, the global brain."""
        try:
            return cls.open(lenient=lenient)
        except NotARepository:
            return cls.user_wide(lenient=lenient)

    @property
    def is_global(self) -> bool:
        return self._repo is None

    @property
    def repo(self) -> Repo:
        if self._repo is None:
            raise NotARepository("this needs a git repository", "Run it inside one.")
        return self._repo

    @property
    def level(self) -> int:
        return self.settings.get(LEVEL)

    def user_name(self) -> str:
        """Git's `user.name`; empty outside a repository."""
        return self._repo.text("config", "user.name", ok=(0, 1)) if self._repo else ""

    def redact(self, text: str, path: str = "") -> str:
        """`text` without its secrets, by the user's rules too. The scanner loads on first use."""
        from gitsentry.detect.redaction import redact as scrub

        return scrub(text, path, self.secret_rules())

    def secret_rules(self, *, env_files: bool = True, look_again: bool = False) -> Rules:
        """The user's patterns, the named secrets, and the secrets in untracked env files.

        `look_again` says that an env file may be new.
        """
        return Rules(self.settings.get(RULES), self._known_values(env_files, look_again))

    def _known_values(self, env_files: bool = True, look_again: bool = False) -> tuple[Known, ...]:
        in_files = self._env_files.known(look_again=look_again) if env_files and self._repo else ()
        return (*self.vault.known(), *in_files)

    @cached_property
    def vault(self) -> Vault:
        return Vault(self.home, user_data_dir)

    @cached_property
    def _env_files(self) -> "EnvFiles":
        from gitsentry.project.env_files import EnvFiles

        return EnvFiles(self.repo, self.home)

    def path(self, *parts: str) -> str:
        """A path in the owner-only data folder; the folders above it are created."""
        path = os.path.join(self.home, *parts)
        os.makedirs(self.home, 0o700, exist_ok=True)
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        return path

    def state(self, name: str) -> State:
        return State(self.path("state", f"{name}.json"))

    def session_state(self, session: str, name: str) -> State:
        """State of one agent session. Maintenance drops it a month after its last change."""
        return State(self.path("state", "sessions", file_name(session), f"{name}.json"))

    @cached_property
    def store(self) -> "Store":
        from gitsentry.brain.store import Store

        return Store(self.home)

    @cached_property
    def ledger(self) -> "Ledger":
        from gitsentry.brain.ledger import Ledger

        return Ledger(self.store, self.redact, self.maintain_soon, lambda: self.catalog.refresh())

    @cached_property
    def catalog(self) -> "Catalog":
        from gitsentry.brain.catalog import Catalog

        return Catalog(self.ledger)

    def spawn(self, *args: str) -> None:
        """Run `git sentry ARGS` for this project, detached."""
        from gitsentry.project.background import spawn

        if self._repo:
            spawn(*args, cwd=self._repo.root)
        else:
            spawn(*args, "--global", cwd=self.path(""))

    def maintain_soon(self) -> None:
        if self.settings.get(AUTO_MAINTAIN):
            self.spawn("maintain")

    def report_fault(self, source: str, message: str) -> None:
        """Keep a failure where `wake`, `status` and `doctor` show it, until it is cleared."""
        message = safe_message(message, self)
        with self.state("faults").edit() as faults:
            faults[source] = {"message": message, "time": clock.iso()}

    def clear_fault(self, source: str) -> None:
        if source in self.faults():
            with self.state("faults").edit() as faults:
                faults.pop(source, None)

    def faults(self) -> dict[str, dict[str, str]]:
        """Source -> {"message", "time"}."""
        return State(os.path.join(self.home, "state", "faults.json")).read()
