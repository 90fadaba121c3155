import pytest

from gitsentry.base.errors import SentryError
from gitsentry.code.index import current
from gitsentry.code.symbol import symbol


def look_up(repo, name):
    return symbol(current(repo.project()), name)


def places(found):
    return [(entry.path, entry.line) for entry in found]


def test_definitions_callers_and_callees(shop):
    found = look_up(shop, "charge")
    (definition,) = found.definitions
    assert definition[:5] == ("shop/billing.py", 4, 7, "charge", "function")
    assert definition.callees == [("convert", "shop/rates.py", 1, False)]
    assert [reference[:5] for reference in found.references] == [
        ("shop/__init__.py", 1, "import", "", False),
        ("shop/cart.py", 1, "import", "", False),
        ("shop/cart.py", 10, "call", "Cart.checkout", False),
        ("shop/battery.py", 2, "call", "plug_in", True),
    ]


def test_quoted_lines_hold_no_string_or_comment(shop):
    shop.write({"shop/pay.py": "charge('4111', f'{charge} x')  # pin 1234\n"})
    (line,) = [r.text for r in look_up(shop, "charge").references if r.path == "shop/pay.py"]
    assert line == "charge('…', f'{charge}…')"


@pytest.mark.parametrize("name", ["total", "Cart.total", "Cart::total", "Cart#total", " total() "])
def test_a_method_by_any_spelling(shop, name):
    found = look_up(shop, name)
    assert [(d.name, d.kind) for d in found.definitions] == [("Cart.total", "method")]
    assert [(r.line, r.by_name) for r in found.references] == [(10, False)]


def test_a_qualifier_chooses_among_namesakes(shop):
    shop.write({"shop/order.py": "class Order:\n    def total(self):\n        return 1\n"})
    assert len(look_up(shop, "total").definitions) == 2
    assert places(look_up(shop, "Order.total").definitions) == [("shop/order.py", 2)]
    assert places(look_up(shop, "shop.billing.charge").definitions) == [("shop/billing.py", 4)]
    assert look_up(shop, "Other.total") == look_up(shop, "nowhere") == ([], [])


@pytest.mark.parametrize(
    ("home", "user"),
    [
        (
            {"src/pay/index.ts": "export function settle() {}\n"},
            {"src/a.tsx": "import { settle } from './pay'\nsettle()\n"},
        ),
        (
            {"pkg/pay/x.go": "package pay\nfunc settle() {}\n"},
            {"m.go": 'package m\nimport "example.org/m/pkg/pay"\nfunc f() { pay.settle() }\n'},
        ),
        (
            {"src/pay.rs": "pub fn settle() {}\n"},
            {"src/main.rs": "mod pay;\nfn main() { pay::settle(); }\n"},
        ),
        (
            {"src/a/Pay.java": "class Pay { static void settle() {} }\n"},
            {"src/b/M.java": "import a.Pay;\nclass M { void f() { Pay.settle(); } }\n"},
        ),
        (
            {"lib/pay.c": "void settle(void) {}\n"},
            {"m.c": '#include "lib/pay.h"\nint main() { settle(); }\n'},
        ),
        (
            {"lib/pay.rb": "def settle(x)\nend\n"},
            {"m.rb": "require_relative 'lib/pay'\nsettle 1\n"},
        ),
    ],
)
def test_an_import_ties_a_call_to_its_definition(repo, home, user):
    repo.write(home | user)
    found = look_up(repo, "settle")
    assert [d.path for d in found.definitions] == list(home)
    assert [(r.path, r.by_name) for r in found.references if r.kind == "call"] == [(*user, False)]


def test_a_standard_module_is_not_its_namesake_in_a_package(repo):
    files = {"pkg/__init__.py": "\n", "pkg/json.py": "def loads(): pass\n"}
    repo.write(files | {"pkg/a.py": "import json\njson.loads()\n"})
    assert [r.by_name for r in look_up(repo, "loads").references] == [True]


def test_a_file_as_windows_saves_it_gives_the_same_answer(shop):
    before = look_up(shop, "charge")
    for path in ("shop/billing.py", "shop/cart.py"):
        shop.write({path: "\ufeff" + shop.read(path).replace("\n", "\r\n")})
    assert look_up(shop, "charge") == before


def test_names_outside_ascii(repo):
    repo.write({"größe.py": "def größe(): pass\n\ngröße()\nübergröße()\n"})
    assert places(look_up(repo, "größe").references) == [("größe.py", 3)]


@pytest.mark.parametrize("name", ["", "two words", "x" * 1000, "a.*"])
def test_what_is_no_name_is_refused(shop, name):
    with pytest.raises(SentryError, match="not the name of a symbol"):
        look_up(shop, name)


def test_a_ruby_predicate_is_another_name(repo):
    repo.write({"a.rb": "def done\nend\ndef done?\n  done!=1\nend\ndone?\n"})
    assert places(look_up(repo, "done").references) == [("a.rb", 4)]
    assert places(look_up(repo, "done?").references) == [("a.rb", 6)]
