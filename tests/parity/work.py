"""Save points, secrets, the guard, standing orders and status."""

from gitsentry.hosts.setup.doctor import diagnose
from tests.parity.harness import Case, cli, dashboard, mcp, python

CASES = [
    Case("status", [cli("status"), mcp("check_git")]),
    Case("doctor", [cli("doctor"), dashboard("checks"), python(lambda r: diagnose(r.project()))]),
]
