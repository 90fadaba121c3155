"""What import-linter's layers do not check: cycles within a package, and where imports stand."""

import ast
import shutil
from graphlib import TopologicalSorter

import grimp

from gitsentry.ops.settings import all_settings
from gitsentry.project.inventory import INVENTORY
from tests.sandbox import ROOT

SOURCES = [ast.parse(path.read_text("utf-8")) for path in (ROOT / "gitsentry").rglob("*.py")]


def test_no_modules_import_each_other():
    graph = grimp.build_graph("gitsentry", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_few_imports_stand_inside_functions():
    functions = (n for tree in SOURCES for n in ast.walk(tree) if isinstance(n, ast.FunctionDef))
    inner = {n for f in functions for n in ast.walk(f) if isinstance(n, ast.ImportFrom)}
    assert sum(node.module.startswith("gitsentry") for node in inner) <= 100


def test_every_setting_is_listed():
    calls = (n for tree in SOURCES for n in ast.walk(tree) if isinstance(n, ast.Call))
    keys = [call.args[0] for call in calls if getattr(call.func, "id", "") == "Setting"]
    assert {key.value for key in keys if isinstance(key, ast.Constant)} <= set(all_settings())


def test_deleting_every_cache_loses_nothing(repo):
    repo.sentry("init")
    repo.sentry("remember", "Refunds are idempotent", "--file", "src/app.py")
    questions = [("recall", "refunds"), ("checkpoints",), ("log",)]
    before = [[found["id"] for found in repo.json(*words)] for words in questions]
    for name in (name for name, stored in INVENTORY.items() if stored.cache):
        for path in (repo / ".git/sentry").glob(f"{name}*" if name.endswith(".db") else name):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert all(before) and before == [[f["id"] for f in repo.json(*words)] for words in questions]
