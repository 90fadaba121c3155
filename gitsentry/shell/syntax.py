"""Parsing POSIX shell and bash. Control flow is flattened, since any branch might run."""

import re
from typing import Literal, NamedTuple

MAX_DEPTH = 40
_PLAIN = re.compile(r"""[^ \t\n;&|()<>\\'"$`]+""")
_QUOTED = re.compile(r'[^\\"$`]+')
_BLANK = re.compile(r"(?:[ \t]+|\\\n|#[^\n]*)*")
_REDIRECT = re.compile(r"(\d*)(<<<|<<-|<<|&>>|&>|>>|>&|<&|>\||<>|[<>](?!\())")
_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]")
_LINE = re.compile(r"[^\n]*\n|.+")
_CONTINUED_LINE = re.compile(r"(?:[^\\\n]+|\\[\s\S]?)+\n?|\n")
_OPENERS = frozenset(("if", "then", "elif", "else", "do", "while", "until", "!", "coproc"))


class Unparsed(Exception):
    """The text is not shell that we understand."""


class Part(NamedTuple):
    kind: Literal["text", "variable", "output", "other"]
    text: str = ""  # the text, or the variable's name
    quoted: bool = False
    script: "Script | None" = None  # what a substitution runs
    inner: "Word | None" = None  # what follows the name in ${...}


Word = list[Part]


class Redirect(NamedTuple):
    fd: str
    operator: str
    target: Word  # for a here-document, its body


class Command(NamedTuple):
    words: list[Word]
    redirects: list[Redirect]
    body: "Script | None" = None  # of a group, a subshell or a `case`
    subshell: bool = False


Script = list[list[Command]]  # pipelines


def parse(text: str) -> tuple[Script, bool]:
    """As much as could be read, and whether that was all of it."""
    script: Script = []
    parser, whole = _Parser(text), True
    while parser.at < len(text):
        start = parser.at
        try:
            parser.script("", script)
        except Unparsed:
            # A shell may still run the other lines, so they are judged too.
            whole, parser.depth, parser.documents = False, 0, []
            parser.at = text.find("\n", max(start, parser.at - 1)) + 1 or len(text)
    return script, whole


def literal(word: Word) -> str:
    """The word, if it is bare text and so may be a keyword."""
    return word[0].text if len(word) == 1 and word[0].kind == "text" and not word[0].quoted else ""


def unescape(text: str) -> str:
    """Backslash escapes, as `$'...'` and printf read them."""

    def character(found: "re.Match[str]") -> str:
        code = found[1]
        if code[0] in "xu" and len(code) > 1:
            return chr(int(code[1:], 16))
        if code[0] in "01234567":
            return chr(int(code, 8))
        return {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}.get(code, found[0])

    return re.sub(r"\\(x[\da-fA-F]{1,2}|u[\da-fA-F]{4}|0?[0-7]{1,3}|.)", character, text)


class _Parser:
    def __init__(self, text: str, depth: int = 0) -> None:
        self.text, self.at, self.depth = text, 0, depth
        self.documents: list[tuple[Word, bool]] = []  # here-documents that await the line's end

    def match(self, pattern: "re.Pattern[str]") -> "re.Match[str] | None":
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def take(self, *tokens: str) -> str:
        token = next((t for t in tokens if self.text.startswith(t, self.at)), "")
        self.at += len(token)
        return token

    def peek(self) -> str:
        self.match(_BLANK)
        return self.text[self.at : self.at + 1]

    def keyword(self) -> str:
        self.match(_BLANK)
        found = _PLAIN.match(self.text, self.at)
        ends = found and self.text[found.end() : found.end() + 1] in " \t\n;&|()<>"
        return found[0] if found and ends else ""

    def skip_lines(self) -> None:
        while self.peek() == "\n":
            self.at += 1
            self.read_documents()

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Unparsed

    def script(self, closer: str, script: Script) -> Script:
        self.descend()
        while True:
            self.skip_lines()
            if not self.peek():
                if closer:
                    raise Unparsed
                self.read_documents()
                break
            if closer == "esac":
                if self.take(";;&", ";;", ";&") or self.keyword() == "esac":
                    break
            elif closer and (closer == self.peek() == ")" or closer == self.keyword()):
                self.at += 1
                break
            if not self.take("&&", "||", ";") and (
                _REDIRECT.match(self.text, self.at) or not self.take("&")
            ):
                pipeline: list[Command] = []
                script.append(pipeline)
                self.command(pipeline)
                while self.peek() == "|" and not self.text.startswith("||", self.at):
                    self.take("|&", "|")
                    self.skip_lines()
                    self.command(pipeline)
        self.depth -= 1
        return script

    def command(self, pipeline: list[Command]) -> None:
        start = self.at
        while (keyword := self.keyword()) in _OPENERS:
            self.at += len(keyword)
        command = self.compound(keyword)
        pipeline.append(command)
        words = command.words
        while next_char := self.peek():
            if found := self.match(_REDIRECT):
                command.redirects.append(self.redirect(found[1], found[2]))
            elif next_char in "\n;&|)":
                break
            elif next_char == "(":
                if words and literal(words[0]) == "for":
                    words.append(self.arithmetic())
                    break
                if [literal(word) for word in words] != ["time"]:
                    self.at += 1
                    if len(words) != 1 or self.peek() != ")":
                        raise Unparsed
                    self.at += 1
                words.insert(0, [Part("text", "function")])  # its body is judged as if called
                return
            elif command.body is not None:
                break
            else:
                words.append(self.word())
        if self.at == start:
            self.at += 1
            raise Unparsed

    def compound(self, keyword: str) -> Command:
        if self.text.startswith("((", self.at) and self.text.find("))", self.at) > 0:
            return Command([[Part("text", "let")], self.arithmetic()], [])
        if self.take("("):
            return Command([], [], self.script(")", []), subshell=True)
        if keyword not in ("{", "[[", "case", "function"):
            return Command([], [])
        self.at += len(keyword)
        if keyword == "{":
            return Command([], [], self.script("}", []))
        if keyword == "function":
            self.peek()
            self.word()
            self.peek()
            self.take("()")
            return Command([], [], [])
        words = [[Part("text", "test")]]
        while self.keyword() != (closer := "]]" if keyword == "[[" else "in"):
            if not self.take(*"\n&|()<>"):
                words.append(self.word())
        self.at += len(closer)
        if keyword == "[[":
            return Command(words, [])
        body: Script = [[Command(words, [])]]
        while True:
            self.skip_lines()
            if self.keyword() == "esac":
                self.at += len("esac")
                return Command([], [], body)
            while self.peek() != ")":
                if not self.take("(", "|"):
                    words.append(self.word())
            self.at += 1
            self.script("esac", body)

    def redirect(self, fd: str, operator: str) -> Redirect:
        self.peek()
        target = self.word()
        if operator in ("<<", "<<-"):
            self.documents.append((target, operator == "<<-"))
        return Redirect(fd, operator, target)

    def read_documents(self) -> None:
        """Replace each waiting delimiter by its document's body."""
        for word, strip_tabs in self.documents:
            delimiter, lines = "".join(part.text for part in word), []
            quoted = any(part.quoted for part in word)
            while found := self.match(_LINE if quoted else _CONTINUED_LINE):
                line = found[0]
                line = line.lstrip("\t") if strip_tabs else line
                if (line if quoted else line.replace("\\\n", "")).removesuffix("\n") == delimiter:
                    break
                if self.depth > 1 and line.startswith(delimiter + ")"):
                    self.at -= len(line) - len(delimiter)
                    break
                lines.append(line)
            if quoted:
                word[:] = [Part("text", "".join(lines), True)]
                continue
            try:
                word[:] = _Parser("".join(lines), self.depth).quoted("")
            except Unparsed:
                word[:] = [Part("text", "".join(lines), True), Part("other", script=[[]])]
        self.documents = []

    def word(self) -> Word:
        word: Word = []
        while True:
            if found := self.match(_PLAIN):
                word.append(Part("text", found[0]))
            elif self.take("<(", ">("):
                word.append(Part("output", "file", True, self.script(")", [])))
            elif (
                word
                and self.text.startswith("(", self.at)
                and (before := literal(word[-1:]))[-1:] in tuple("=@!*+?")
            ):
                items = self.parenthesised()
                if before[:-1] and before[-1] == "=":
                    word += items
                else:  # an extended glob, in which zsh can also run code
                    word[-1:] = [Part("text", before[:-1] + "*"), Part("output", script=[[]])]
            elif not self.piece(word, quoted=False):
                break
        if not word:
            raise Unparsed
        return word

    def parenthesised(self) -> Word:
        """An array's items or an extended glob, as one piece of text."""
        self.descend()
        self.at += 1
        parts: Word = []
        while self.peek() != ")":
            if not self.take("\n", "|"):
                parts += [Part("text", " ", True), *self.word()]
        self.at += 1
        self.depth -= 1
        return parts[1:]

    def piece(self, word: Word, quoted: bool) -> bool:
        """Read one quotation, escape or substitution, if one starts here."""
        if not quoted and self.take("'"):
            word.append(Part("text", self.until(r"([^']*)'"), True))
        elif not quoted and self.take("$'"):
            word.append(Part("text", unescape(self.until(r"((?:[^'\\]|\\.)*)'")), True))
        elif not quoted and self.take('"', '$"'):
            word += self.quoted('"')
        elif self.take("\\"):
            escaped = self.text[self.at : self.at + 1]
            self.at += len(escaped)
            if escaped != "\n":
                kept = "\\" if quoted and escaped not in '$`"\\' else ""
                word.append(Part("text", kept + escaped, True))
        elif self.take("`"):
            inner = re.sub(r"\\([`$\\])", r"\1", self.until(r"((?:[^`\\]|\\.)*)`"))
            word.append(Part("output", "", quoted, _Parser(inner, self.depth).script("", [])))
        elif self.take("$"):
            word += self.dollar(quoted)
        else:
            return False
        return True

    def until(self, pattern: str) -> str:
        if not (found := self.match(re.compile(pattern, re.DOTALL))):
            self.at = len(self.text)
            raise Unparsed
        return found[1]

    def quoted(self, closer: str) -> Word:
        word = [Part("text", "", True)]
        while self.at < len(self.text):
            if found := self.match(_QUOTED):
                word.append(Part("text", found[0], True))
            elif not closer and (kept := self.take('"', '\\"')):
                word.append(Part("text", kept, True))
            elif self.take('"'):
                return word
            else:
                self.piece(word, quoted=True)
        if closer:
            raise Unparsed
        return word

    def dollar(self, quoted: bool) -> Word:
        if self.text.startswith("((", self.at):
            return self.arithmetic()
        if self.take("("):
            waiting, self.documents = self.documents, []
            script = self.script(")", [])
            self.documents = waiting + self.documents
            return [Part("output", "", quoted, script)]
        braced = self.take("{")
        if braced and self.take(" ", "\t", "\n", "|"):  # ${ command; }
            return [Part("output", "", quoted, self.script("}", []))]
        name = found[0] if (found := self.match(_NAME)) else ""
        if braced:
            return [Part("variable", name, quoted, inner=self.balanced("{", "}", quoted))]
        return [Part("variable", name, quoted) if name else Part("text", "$", True)]

    def arithmetic(self) -> Word:
        start = self.at = self.at + 1
        inner = self.balanced("(", ")", quoted=False)
        if self.text[self.at - 2] == ")" and not re.search(
            r";|\)\s*[|&]", self.text[start : self.at]
        ):
            return [Part("other", inner=inner)]
        if self.text[: start - 1].rstrip().endswith("for"):
            return [Part("other", inner=inner)]
        self.at = start  # a subshell that starts with a subshell
        return [Part("other", script=self.script(")", []))]

    def balanced(self, opener: str, closer: str, quoted: bool) -> Word:
        self.descend()
        word: Word = []
        level = 1
        while self.at < len(self.text):
            if self.take('"'):
                word += self.quoted('"')
            elif opener == "{" and not quoted and self.take("<(", ">("):
                word.append(Part("output", "file", True, self.script(")", [])))
            elif not self.piece(word, quoted):
                char = self.text[self.at]
                self.at += 1
                level += (char == opener) - (char == closer)
                if not level:
                    self.depth -= 1
                    return word
                word.append(Part("text", char))
        raise Unparsed
