"""The hooks under the shells of other systems."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from gitsentry.hosts.agent_hook import PROBE_EVENT
from gitsentry.hosts.setup import hosts
from tests.sandbox import ROOT, tool

PROBE = json.dumps({"hook_event_name": PROBE_EVENT})
# PowerShell 7 added `||` and `&&`, which Windows' own 5.1 refuses to parse.
AS_IN_5_1 = """
$tree = [Management.Automation.Language.Parser]::ParseInput($env:LINE, [ref]$null, [ref]$null)
if ($tree.Find({ $args[0].GetType().Name -eq 'PipelineChainAst' }, $true)) { exit 9 }
& ([scriptblock]::Create($env:LINE))
"""
QUIET = {
    "POWERSHELL_TELEMETRY_OPTOUT": "1",
    "POWERSHELL_UPDATECHECK": "Off",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
}


@pytest.mark.parametrize(("platform", "origin"), [("win32", "local"), ("darwin", "shared")])
def test_claudes_hook_runs_once_in_sh_and_in_powershell(repo, monkeypatch, platform, origin):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        line = hosts.hook_command("claude", origin)
    powershell = shutil.which("powershell") or tool("pwsh")
    for shell in (("sh", "-c", line), (powershell, "-NoProfile", "-Command", AS_IN_5_1)):
        assert repo.run(*shell, input=PROBE, env=QUIET | {"LINE": line}).stdout.split() == [
            PROBE_EVENT
        ]


def test_the_scripts_hold_nothing_that_bash_3_lacks():
    """A Mac's `sh` is bash 3.2, which takes all of POSIX."""
    shellcheck = tool("shellcheck")
    scripts = [str(path) for path in (ROOT / "hooks").glob("*.sh")]
    done = subprocess.run([shellcheck, "-s", "sh", "-f", "json", *scripts], capture_output=True)
    found = [note for note in json.loads(done.stdout) if 3000 <= note["code"] < 4000]
    # Every shell has `test -O` and `test -ef`, and may look whether one of bash's variables is set.
    assert [n["message"] for n in found if not re.search(r"-(O|ef)\b|BASH_", n["message"])] == []
