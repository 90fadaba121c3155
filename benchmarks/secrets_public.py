"""How many of other scanners' true examples are found, and what is flagged in ordinary projects.

python -m benchmarks.secrets_public [--gitleaks DIR] [--credsweeper DIR] [--clean DIR]...

The first two are checkouts of gitleaks/gitleaks and Samsung/CredSweeper. `--clean` names folders
that should raise no alarm. `--program` runs another git-sentry; `--list` prints misses and alarms.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from benchmarks.timing import report, run, scratch

_GO_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|(`[^`]*`|"(?:[^"\\\n]|\\.)*"|[\w.]+|\S)', re.S)
_GITLEAKS = {"tps": "gitleaks' true examples found", "fps": "gitleaks' false examples flagged"}
_PRINTABLE = [chr(code) for code in range(33, 127)]


def _matching(tree: Any, rng: random.Random) -> str:
    """A random text that a parsed regular expression matches."""
    text = ""
    for operator, argument in tree:
        match str(operator):
            case "LITERAL":
                text += chr(argument)
            case "MAX_REPEAT" | "MIN_REPEAT":
                count = rng.randint(argument[0], min(argument[1], argument[0] + 40))
                text += "".join(_matching(argument[2], rng) for _ in range(count))
            case "SUBPATTERN":
                text += _matching(argument[3], rng)
            case "BRANCH":
                text += _matching(rng.choice(argument[1]), rng)
            case "IN" | "ANY":
                one = _parser.SubPattern(_parser.State(), [(operator, argument)])
                fits = re._compiler.compile(one).match  # type: ignore[attr-defined]
                text += rng.choice([character for character in _PRINTABLE if fits(character)])
    return text


class GoExamples:
    """Works out the string expressions with which gitleaks' rule files give their examples."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.rng = folder / "cmd/generate/config", random.Random(seed)
        helpers = (self.folder / "utils/patterns.go").read_text()
        self.patterns = dict(re.findall(r"func (\w+)\(.*\n.*?`(.*)`", helpers))
        generator = self._tokens(self.folder / "utils/generate.go")
        self.forms = [self._string(token) for token in generator if "{s}" in token]
        self.rest: list[str] = []

    def all(self, variable: str) -> Iterator[tuple[str, str]]:
        """(file name, text). A secret that gitleaks tries in many syntaxes gets one of them."""
        for file in sorted(self.folder.glob("rules/*.go")):
            tokens = self._tokens(file)
            for n in range(len(tokens)):
                if tokens[n] == variable and tokens[n + 1] in (":", "="):
                    self.rest = tokens[tokens.index("=", n) + 1 :][::-1]
                    yield from ((f"{file.stem}/{name}", text) for name, text in self._list())

    def _list(self) -> Iterator[tuple[str, str]]:
        if self.rest[-1] not in ("[", "map", "append"):
            yield from [("notes.txt", text)] if (text := self._sum()) else []
            return
        while self.rest.pop() not in "{(":
            pass
        while self.rest[-1] not in "})":
            name, text = "notes.txt", self._sum()
            if self.rest[-1] == ":":
                self.rest.pop()
                name, text = Path(text or name).name, self._sum()
            if text:
                yield name, text
            while self.rest[-1] in (",", "..."):
                self.rest.pop()

    def _sum(self) -> str | None:
        """None for what only Go itself could work out."""
        terms = [self._term()]
        while self.rest[-1] == "+":
            self.rest.pop()
            terms.append(self._term())
        return None if None in terms else "".join(map(str, terms))

    def _term(self) -> str | None:
        token = self.rest.pop()
        if token[0] in '"`':
            return self._string(token)
        if self.rest[-1] != "(":
            return None
        given = []
        while self.rest.pop() != ")":
            if self.rest[-1] != ")":
                given.append(self._sum())
        return None if None in given else self._call(token.rpartition(".")[2], *map(str, given))

    def _call(self, function: str, *given: str) -> str | None:
        if function in self.patterns:
            return self.patterns[function] % given
        if function == "NewSecret":
            return _matching(_parser.parse(given[0].replace("(?i)", "")), self.rng)
        if function.startswith("GenerateSampleSecret"):
            form = self.rng.choice(self.forms).replace("{I}", given[0].upper())
            return form.replace("{i}", given[0]).replace("{s}", given[1])
        return None

    @staticmethod
    def _tokens(file: Path) -> list[str]:
        return [token for token in _GO_TOKEN.findall(file.read_text()) if token]

    @staticmethod
    def _string(token: str) -> str:
        return token[1:-1] if token[0] == "`" else token[1:-1].encode().decode("unicode_escape")


def scan(program: str, folder: Path) -> list[dict[str, Any]]:
    """An allow comment in an example does not make it a miss."""
    return list(json.loads(run(program, "scan", "--json", "--allowed", ".", cwd=folder, ok=(0, 1))))


def found_among(title: str, program: str, folder: Path, target: str, listed: bool) -> None:
    files = {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}
    missed = files - {finding["path"] for finding in scan(program, folder)}
    report(title, f"{len(files) - len(missed)} of {len(files)}", target)
    for name in sorted(missed) if listed else ():
        print(f"  missed {name}: {(folder / name).read_bytes()[:160]!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--gitleaks", "--credsweeper"):
        parser.add_argument(option, type=lambda path: Path(path).resolve())
    parser.add_argument("--clean", nargs="+", default=[], type=lambda path: Path(path).resolve())
    parser.add_argument("--program", default="git-sentry")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--list", action="store_true")
    given = parser.parse_args()
    with scratch() as root:
        for variable, title in _GITLEAKS.items() if given.gitleaks else ():
            examples = GoExamples(given.gitleaks, given.seed).all(variable)
            for number, (name, text) in enumerate(examples):
                (file := root / variable / f"{number}-{name}").parent.mkdir(parents=True)
                file.write_text(text + "\n")
            found_among(title, given.program, root / variable, "", given.list)
        if given.credsweeper:
            run("cp", "-r", given.credsweeper / "tests/samples", root / "files", cwd=root)
            title = "CredSweeper's sample files flagged"
            found_among(title, given.program, root / "files", "over 148", given.list)
        for folder in given.clean:
            alarms = scan(given.program, folder)
            report(f"Alarms in {folder.name}", str(len(alarms)))
            for alarm in alarms if given.list else ():
                print(f"  {alarm['path']}:{alarm['line']} {alarm['rule']}")


if __name__ == "__main__":
    main()
