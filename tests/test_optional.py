import subprocess
import sys


def test_search_loads_no_database_driver():
    code = (
        "import sys, gitsentry.sdk.brain, gitsentry.cli.commands.search, gitsentry.mcp.tools,"
        " gitsentry.dashboard.queries; print('psycopg' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
