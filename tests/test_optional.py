import subprocess
import sys

WITHOUT_EXTRAS = """
import importlib, sys
sys.modules.update(dict.fromkeys(["psycopg", "pgvector", "opentelemetry.sdk", "langchain_core"]))
sys.modules["nats"] = None
from gitsentry.cli.registry import COMMANDS
modules = {place.partition(":")[0] for place in COMMANDS.values()}
modules.add("gitsentry.ops.sync_live")
for module in (*modules, "gitsentry.sdk.brain", "gitsentry.mcp.tools", "gitsentry.dashboard.app"):
    importlib.import_module(module)
"""


def test_every_interface_loads_without_the_optional_libraries():
    done = subprocess.run([sys.executable, "-c", WITHOUT_EXTRAS], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
