"""A long run: `python -m tests.state_machine STEPS [FIRST_SEED]`.

It runs one short machine for each seed, and goes on after a failure. To see one again:
`STATE_MACHINE_SEEDS=SEED:SEED+1 pytest tests/test_state_machine.py -k hook_saw`.
"""

import os
import sys

import pytest

from tests.sandbox import ROOT
from tests.state_machine.machine import STEPS


class Tally:
    def __init__(self):
        self.steps, self.failed = 0, []

    def pytest_runtest_logreport(self, report):
        if report.when == "call":
            self.steps += dict(report.user_properties).get("steps", 0)
            seed = report.nodeid.rpartition("[")[2].rstrip("]")
            if report.failed:
                self.failed.append(seed)
                crash = report.longrepr.reprcrash.message.splitlines()[0]
                print(f"\nseed {seed} FAILED: {crash[:300]}", flush=True)
            elif int(seed) % 10 == 0:
                print(f"\n{self.steps:,} steps, {len(self.failed)} failed", flush=True)


def main(steps, first=0):
    os.environ["STATE_MACHINE_SEEDS"] = f"{first}:{first + -(-steps // STEPS)}"
    tally = Tally()
    options = ["-q", "--tb=short", "-k", "hook_saw", "-o", "tmp_path_retention_policy=failed"]
    status = pytest.main([str(ROOT / "tests/test_state_machine.py"), *options], [tally])
    print(f"{tally.steps:,} steps; failing seeds: {' '.join(tally.failed) or 'none'}")
    return status


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
