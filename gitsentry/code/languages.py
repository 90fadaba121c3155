"""The languages whose symbols are read: a grammar and its queries, by file suffix."""

from typing import NamedTuple


class Language(NamedTuple):
    suffixes: str
    module: str
    queries: str  # files in queries/
    family: str  # languages of one family can use each other's symbols
    entry: str = "language"


LANGUAGES = {
    "python": Language("py pyi pyw", "python", "python", "python"),
    "javascript": Language("js jsx mjs cjs", "javascript", "ecmascript javascript jsx", "js"),
    "typescript": Language(
        "ts mts cts", "typescript", "ecmascript typescript", "js", "language_typescript"
    ),
    "tsx": Language("tsx", "typescript", "ecmascript typescript jsx", "js", "language_tsx"),
    "go": Language("go", "go", "go", "go"),
    "rust": Language("rs", "rust", "rust", "rust"),
    "java": Language("java", "java", "java", "java"),
    "c": Language("c", "c", "c", "c"),
    "cpp": Language("h cc cpp cxx c++ hh hpp hxx inl", "cpp", "c cpp", "c"),
    "csharp": Language("cs", "c_sharp", "csharp", "csharp"),
    "ruby": Language("rb rake gemspec", "ruby", "ruby", "ruby"),
}
_BY_SUFFIX = {
    suffix: name for name, language in LANGUAGES.items() for suffix in language.suffixes.split()
}


def language_of(path: str) -> str:
    """Empty for a file that is known by its words alone."""
    _, dot, suffix = path.rpartition(".")
    return _BY_SUFFIX.get(suffix.lower(), "") if dot else ""


def family_of(path: str) -> str:
    name = language_of(path)
    return name and LANGUAGES[name].family
