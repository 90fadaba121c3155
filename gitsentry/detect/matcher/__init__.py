"""One pass over the bytes that says where each detector should look.

`places(data)` gives (id, offset) pairs: where a format's trigger starts, and where any other
trigger ends. `prepare()` does the work that the first pass would.
"""

from importlib.util import find_spec

from gitsentry.detect.matcher.patterns import FIRST_FORMAT, FIRST_PHRASE

if find_spec("hyperscan"):
    from gitsentry.detect.matcher.compiled import places, prepare
else:
    from gitsentry.detect.matcher.portable import places, prepare

__all__ = ["FIRST_FORMAT", "FIRST_PHRASE", "places", "prepare"]
