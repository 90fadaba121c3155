import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitsentry.code import parse as parsing
from gitsentry.code.languages import LANGUAGES
from gitsentry.code.parse import Unparsable, parse

# Language -> source, its definitions, its calls and its imports.
SAMPLES = {
    "python": (
        "from . import a, b as c\nimport os.path as p\nX = 1\n"
        "class A(B):\n  def f(self):\n    g(1).h('no()')\n",
        "X A A.f",
        "g h",
        ".a .b os.path",
    ),
    "javascript": (
        "import a from './a'\nexport const f = async () => g(<X>no()</X>)\n"
        "class A { x = () => 1; #p() { new B() } }\nexports.z = function () { require('b') }\n",
        "f A A.x A.#p z",
        "g X B require",
        "./a b",
    ),
    "typescript": (
        "export * from './all'\ninterface I { m(): void }\n"
        "abstract class A { g() { this.h<T>() } }\ntype T = 1\nenum E { a }\n",
        "I I.m A A.g T E",
        "h",
        "./all",
    ),
    "tsx": ("const Page = (): Node => <Header />\n", "Page", "Header", ""),
    "go": (
        'package a\nimport z "x/y"\nconst A = 1\ntype S[T any] struct{}\n'
        "func (s *S[T]) Run() { z.F(); g() }\n",
        "A S S.Run",
        "F g",
        "x/y",
    ),
    "rust": (
        "use crate::a::{b, C};\nmod m;\nstruct S;\n"
        "impl Run for S { fn f() { a::g(); x.h::<u8>(); say!() } }\n",
        "S S S.f",
        "g h say",
        "crate::a.b crate::a.C m",
    ),
    "java": (
        "import a.b.C;\nclass A { static int K = 1; A() { new B<X>(); } void f() { x.g(); } }\n",
        "A A.K A.A A.f",
        "B g",
        "a.b.C",
    ),
    "c": (
        '#include "a/b.h"\n#define K 1\ntypedef struct s { int a; } s_t;\n'
        "static char **f(int a) { g(); p->h(); }\nint only_declared(void);\n",
        "K s_t s f",
        "g h",
        "a/b.h",
    ),
    "cpp": (
        "namespace n { class A { int f() { return 1; } };\nvoid A::g() { n::x::h(); t<int>(); } }",
        "n A A.f A.g",
        "h t",
        "",
    ),
    "csharp": (
        "using A.B;\nclass C { int P { get; } void F() { x?.G(); H<int>(); new D(); } }\n",
        "C C.P C.F",
        "G H D",
        "A.B",
    ),
    "ruby": (
        "require_relative 'a/b'\nmodule M\nclass A\ndef valid?\nx.g\nend\nend\nend\n",
        "M M.A A.valid?",
        "require_relative g",
        "a/b",
    ),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_gives_definitions_calls_and_imports(language):
    source, definitions, calls, imports = SAMPLES[language]
    parsed = parse(language, source.encode())
    assert parsed.flawless
    assert [found.full_name for found in parsed.definitions] == definitions.split()
    assert {name for name, _ in parsed.calls} == set(calls.split())
    assert parsed.imports == imports.split()


def test_a_syntax_error_loses_only_what_it_touches():
    parsed = parse("python", b"def good():\n    pass\n\nx = = 1\n\nclass Fine:\n    pass\n")
    assert not parsed.flawless
    spans = {found.name: (found.line, found.end) for found in parsed.definitions}
    assert (spans["good"], spans["Fine"]) == ((1, 2), (6, 7))


def test_limits_refuse_what_would_take_long(monkeypatch):
    with pytest.raises(Unparsable):
        parse("python", b"(" * 200_000)
    assert parse("javascript", b"f(" * 20_000 + b")" * 20_000).calls
    monkeypatch.setattr(parsing, "MAX_SECONDS", -1)
    with pytest.raises(Unparsable):
        parse("python", b"x = 1\n")


@given(st.sampled_from(sorted(SAMPLES)), st.data())
def test_damaged_source_gives_places_inside_it(language, data):
    source = SAMPLES[language][0].encode()
    cut = data.draw(st.integers(0, len(source)))
    source = source[:cut] + data.draw(st.binary(max_size=5)) + source[cut + 3 :]
    parsed = parse(language, source)
    last = source.count(b"\n") + 1
    assert all(1 <= found.line <= found.end <= last for found in parsed.definitions)
    assert all(1 <= line <= last for _, line in parsed.calls)
