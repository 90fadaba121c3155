"""What the detectors work on, and what they report."""

import re
from collections.abc import Callable
from functools import cache, cached_property
from typing import Literal, NamedTuple

Kind = Literal["code", "config", "text"]

_CODE = """py pyi pyx js mjs cjs jsx ts mts cts tsx vue svelte go rs rb erb rake php inc java kt
kts scala groovy gradle cs vb fs swift m mm c h cc cpp cxx hpp ino dart ex exs erl hs ml clj lua
pl pm t r jl zig nim sql tf hcl bicep ipynb css scss less map proto graphql ps1 psm1 json
webidl idl rbs"""
_CONFIG = """env ini cfg conf cnf config properties yml yaml toml sh bash zsh fish bat cmd tfvars
service plist xml npmrc pypirc netrc yarnrc s3cfg dockerfile containerfile makefile mk credentials
envrc bashrc zshrc profile nmconnection xcconfig secrets secret local procfile"""
_ILLUSTRATIVE = (
    r"(?:^|/)_*(?:tests?|testing|test-?data|specs?|fixtures?|mocks?|examples?|samples?|docs?|man"
    r"|e2e|benchmarks?)_*/|(?:^|/)(?:test_[a-z]|conftest\.|tests?\.\w+$)"
    r"|examples-\d|[._-](?:tests?|spec|examples?|sample|template|stories)(?:\.\w+)?$"
)
_TRANSLATED = (
    r"(?:^|/)(?:locales?|i18n|l10n|langs?|languages?|translations?|localization|values-\w+)/"
    r"|\.(?:pot?|mo|xlf|xliff|strings|arb)$"
    r"|(?:^|/)messages\w*\.properties$|(?:resources|messages|bundle)_[a-z]{2}(?:_[a-z]{2})?\.\w+$"
)
_SEEDS = r"(?:^|/)(?:seeds?|seeders?|factories)[/._-]|seed(?:s|ers?|_?data)?\.\w+$"
_COMPILED = (".pyc", ".so", ".dll", ".exe", ".node", ".a", ".dylib", ".rlib")  # hold docstrings
_GENERATES = r"token_(?:hex|urlsafe)|urandom|openssl rand|randombytes|pwgen|uuidgen"
_MANUAL_REACH = 30_000


class Hit(NamedTuple):
    """The bytes of one secret in a `Source`."""

    start: int
    end: int
    rule: str
    value: str  # decoded, if the source holds it encoded


class Known(NamedTuple):
    """A value that is a secret wherever it stands."""

    name: str
    value: str

    def __repr__(self) -> str:
        return f"Known({self.name})"


class Rules(NamedTuple):
    """What one project adds to the built-in rules."""

    patterns: tuple[tuple[str, str], ...] = ()  # id and RE2 pattern
    known: tuple[Known, ...] = ()


BUILT_IN = Rules()


@cache
def regex(pattern: str, flags: int = 0) -> "re.Pattern[str]":
    """Compiled on first use: most hooks need none of them."""
    return re.compile(pattern, flags | re.ASCII)


class Source:
    """`text` has one character for each byte, so the matcher's offsets hold in it."""

    def __init__(
        self, data: bytes, path: str, rescan: Callable[[bytes, str], list[Hit]] | None = None
    ) -> None:
        self.text = data.decode("latin-1")
        self.path = path
        self.rescan = rescan  # for what an encoding hides; None when too many were undone

    @cached_property
    def kind(self) -> Kind:
        name = self.path.rpartition("/")[2].lower()
        for part in reversed(name.split(".")):
            if part in _CODE.split():
                return "code"
            if part in _CONFIG.split():
                return "config"
        if found := regex(r"#!.{0,40}?(?:perl|python|ruby|node|php|(sh\b))").match(self.text):
            return "config" if found[1] else "code"
        return "text"

    @cached_property
    def illustrative(self) -> bool:
        """Tests, examples and manuals are full of made-up passwords."""
        return bool(
            regex(_ILLUSTRATIVE, re.I).search(self.path)
            or regex(r"(?:Tests?|Spec|IT)\.\w+$|\.(?:t|pod|d\.ts|pyi|rbs|dist)$").search(self.path)
        )

    @cached_property
    def is_readme(self) -> bool:
        return (
            bool(
                regex(r"(?:readme|changelog|changes|history|metadata|pkg-info)[^/]*$", re.I).search(
                    self.path
                )
            )
            and self.kind == "text"
        )

    @cached_property
    def shows_weak_passwords(self) -> bool:
        """So does a script that fills a database for development."""
        return self.is_readme or bool(regex(_SEEDS, re.I).search(self.path))

    @cached_property
    def translated(self) -> bool:
        return bool(regex(_TRANSLATED, re.I).search(self.path))

    def line_start(self, offset: int, reach: int = 300) -> int:
        floor = max(0, offset - reach)
        return self.text.rfind("\n", floor, offset) + 1 or floor

    def line_end(self, offset: int, reach: int = 300) -> int:
        found = self.text.find("\n", offset, offset + reach)
        return found if found >= 0 else min(len(self.text), offset + reach)

    def before(self, offset: int) -> str:
        """What stands on the line up to `offset`."""
        return self.text[self.line_start(offset) : offset]

    def is_binary(self, offset: int) -> bool:
        return self.text.find("\0", max(0, offset - 2000), offset + 2000) >= 0

    def is_illustration(self, offset: int) -> bool:
        """Whether a made-up password is to be expected here."""
        compiled = self.path.endswith(_COMPILED) and self.is_binary(offset)
        return self.illustrative or compiled or self.is_quoted(offset) or self._in_manual(offset)

    def is_quoted(self, offset: int) -> bool:
        """Whether the text itself says that it shows an example."""
        shown = r"^\s*(?:>>>|\.\.\. )|(?i:\be\.g\.|\bexample\"?:|for example|such as)"
        if regex(shown).search(self.before(offset)) or self.path.endswith("/doc.go"):
            return True
        above = self.text[max(0, offset - 800) : offset].lower()
        if self.illustrative and self.path.endswith((".md", ".rst", ".adoc")):
            return bool(regex(_GENERATES).search(above))  # and then shows what came out
        return "example" in above and self._in_manual(offset)

    def _in_manual(self, offset: int) -> bool:
        """Documentation comments, docstrings, POD, and tests inside a source file."""
        if self.kind != "code":
            return False
        if regex(r"\s*(?:\* |///|//!|#(?:  |\t)|//\t)").match(self.before(offset)):
            return True
        text, floor = self.text, max(0, offset - _MANUAL_REACH)
        if self.path.endswith((".pm", ".pl")) or regex("#!.{0,40}perl").match(text):
            return text.rfind("\n=head", floor, offset) > text.rfind("\n=cut", floor, offset)
        if self.path.endswith(".rs"):  # its tests stand at the end of the file
            return max(text.rfind(mark, floor, offset) for mark in ("#[test]", "#[cfg(test)]")) >= 0
        if not self.path.endswith(".py"):
            return False
        quotes = max(text.rfind('"""', floor, offset), text.rfind("'''", floor, offset))
        if quotes < 0:
            return False
        # Quotes after a colon may also close a docstring, and then an empty line follows.
        opening = r"(?:\b(?:EXAMPLES|DOCUMENTATION|RETURN) = |:\r?\n\s+|\A|^#.*\s+)r?\Z"
        opened = regex(opening, re.M).search(text, max(0, quotes - 120), quotes)
        return bool(opened and not text.startswith(("\n\n", "\n    #"), quotes + 3))
