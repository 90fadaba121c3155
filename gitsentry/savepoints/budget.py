"""Which ignored files a save point holds when it cannot hold them all."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gitsentry.savepoints.coverage import folders_above

SMALL = 1 << 20
_FEW = 10
_BULK_SHARE = 10  # a folder that alone passes the budget gets this fraction of it
_PRECIOUS = re.compile(
    r"(^|/)\.env[^/]*$|\.(env|pem|key|tfvars|tfstate|(db|sqlite|duckdb)3?(-wal|-journal)?)$", re.I
)


class Amount(NamedTuple):
    files: int
    size: int

    def plus(self, other: "Amount") -> "Amount":
        return Amount(self.files + other.files, self.size + other.size)

    def fits(self, limit: "Amount") -> bool:
        return self.files <= limit.files and self.size <= limit.size


NOTHING = Amount(0, 0)


class _Lot(NamedTuple):
    """Files that go together. Sorted, the first to be held come first."""

    ordinary: bool
    cost: float
    paths: list[str]
    amount: Amount


def over_budget(sizes: Mapping[str, int], unseen: Mapping[str, Amount], limit: Amount) -> set[str]:
    """The files to leave out. `unseen` are folders that were left out earlier.

    Keys, settings and databases come first, then whatever costs least. A folder that alone passes
    the budget is bulk, such as a build or a data set, and keeps only its cheapest files.
    """
    if _total([Amount(len(sizes), sum(sizes.values())), *unseen.values()]).fits(limit):
        return set()
    share = Amount(limit.files // _BULK_SHARE, limit.size // _BULK_SHARE)
    lots: dict[str, list[_Lot]] = defaultdict(list)
    for lot in _lots(sizes, limit):
        lots[lot.paths[0].rpartition("/")[0] if lot.ordinary else ""].append(lot)
    weight = defaultdict(lambda: NOTHING, unseen)
    folders = {above for name in (*lots, *unseen) for above in folders_above(f"{name}/.")}
    for folder in sorted(folders, key=len, reverse=True):
        here, parent = lots.pop(folder, []), folder.rpartition("/")[0]
        if _total([weight[folder], *(lot.amount for lot in here)]).fits(limit):
            weight[parent] = weight[parent].plus(weight[folder])
        else:
            here = _fitting(here, share)
        lots[parent] += here
    return sizes.keys() - {path for lot in _fitting(lots[""], limit) for path in lot.paths}


def _lots(sizes: Mapping[str, int], limit: Amount) -> Iterable[_Lot]:
    """Files of one folder and type go together, except precious ones and a few large ones."""
    groups: dict[tuple[str, str, bool], list[str]] = defaultdict(list)
    for path, size in sizes.items():
        folder, _, name = path.rpartition("/")
        kind = name if _PRECIOUS.search(name) else os.path.splitext(name)[1]
        groups[folder, kind, size > SMALL].append(path)
    few_large = [key for key, paths in groups.items() if key[2] and len(paths) <= _FEW]
    singles = [[path] for key in few_large for path in groups.pop(key)]
    for paths in (*groups.values(), *singles):
        amount = Amount(len(paths), sum(sizes[path] for path in paths))
        cost = max(amount.files / max(limit.files, 1), amount.size / max(limit.size, 1))
        depth = paths[0].count("/") * 1e-9  # among equals, the nearest to the root
        yield _Lot(not _PRECIOUS.search(paths[0]), cost + depth, sorted(paths), amount)


def _fitting(lots: list[_Lot], limit: Amount) -> list[_Lot]:
    taken, used = [], NOTHING
    for lot in sorted(lots):
        if (more := used.plus(lot.amount)).fits(limit):
            taken.append(lot)
            used = more
    return taken


def _total(amounts: list[Amount]) -> Amount:
    return Amount(sum(each.files for each in amounts), sum(each.size for each in amounts))
