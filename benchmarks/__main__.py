"""Run the benchmarks: `python -m benchmarks [NAME]...`. Each also runs alone, with its options."""

import subprocess
import sys

from benchmarks.timing import ROOT

# recall_quality and sessions are left out: they need data from elsewhere.
ALL = "savepoints git_hooks secrets guard recall_speed routing team sync recorder wake dashboard"

failed = []
for name in sys.argv[1:] or [*ALL.split(), "changes", "resident", "mesh", "interfaces"]:
    print(f"\n## {name}\n\n| What | Measured | Target |\n|---|---|---|", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], cwd=ROOT).returncode:
        failed.append(name)
sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
