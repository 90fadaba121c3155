"""Running a command whose output is masked as it streams."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from shutil import which

from gitsentry.base.errors import SentryError
from gitsentry.detect.exact import Masker
from gitsentry.detect.source import Known

_PASSED_ON = ("SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT", "SIGUSR1", "SIGUSR2")
_FROM_KEYBOARD = ("SIGINT", "SIGQUIT")
_QUIET_SECONDS = 0.25  # what the command left in the background may keep its output open


class _Pump(threading.Thread):
    """Copies one of the command's outputs to ours."""

    def __init__(self, target: int, known: Sequence[Known]) -> None:
        super().__init__(daemon=True)
        self.source, self.inlet = _channel(target)
        self._target, self._masker = target, Masker(known)
        self._passing = threading.Lock()
        self._reads = 0

    def run(self) -> None:
        with suppress(OSError):  # a terminal's end, or our reader has gone
            while data := os.read(self.source, 1 << 16):
                self._pass_on(data)
        os.close(self.source)

    def _pass_on(self, data: bytes) -> None:
        with self._passing:
            shown = memoryview(self._masker.feed(data))
            while shown:
                shown = shown[os.write(self._target, shown) :]
            self._reads += 1

    def finish(self) -> None:
        seen = -1
        while self.is_alive() and (seen != self._reads or self._passing.locked()):
            seen = self._reads
            self.join(_QUIET_SECONDS)
        with suppress(OSError):
            self._pass_on(b"")


def _channel(target: int) -> tuple[int, int]:
    """A terminal where ours is one, so that the command keeps its colours and does not buffer."""
    if sys.platform == "win32" or not os.isatty(target):
        return os.pipe()
    import termios

    ours, theirs = os.openpty()
    modes = termios.tcgetattr(theirs)
    modes[1] &= ~termios.OPOST  # the real terminal translates line ends
    termios.tcsetattr(theirs, termios.TCSANOW, modes)
    termios.tcsetwinsize(theirs, termios.tcgetwinsize(target))
    return ours, theirs


def run(command: Sequence[str], variables: Mapping[str, str], known: Sequence[Known]) -> int:
    """The command's exit status; minus the signal's number if one ended it."""
    if not (program := which(command[0])):
        raise SentryError(f"{command[0]} was not found, or cannot be run", "Check the PATH.")
    # With one pipe for both, `2>&1` keeps the order of the lines.
    targets = (1,) if os.path.sameopenfile(1, 2) else (1, 2)
    pumps = [_Pump(target, known) for target in targets]
    with _passing_signals() as children:
        children.append(
            subprocess.Popen(
                [program, *command[1:]],
                env={**os.environ, **variables},
                stdout=pumps[0].inlet,
                stderr=pumps[-1].inlet,
            )
        )
        for pump in pumps:
            os.close(pump.inlet)
            pump.start()
        status = children[0].wait()
    for pump in pumps:
        pump.finish()
    return status


@contextmanager
def _passing_signals() -> Iterator[list["subprocess.Popen[bytes]"]]:
    children: list[subprocess.Popen[bytes]] = []

    def pass_on(number: int, frame: object) -> None:
        if not children:
            raise SystemExit(128 + number)
        if signal.Signals(number).name not in _FROM_KEYBOARD or not _has_keyboard():
            children[0].send_signal(number)

    numbers = [getattr(signal, name) for name in _PASSED_ON if hasattr(signal, name)]
    heeded = [n for n in numbers if signal.getsignal(n) != signal.SIG_IGN]  # as under nohup
    before = {number: signal.signal(number, pass_on) for number in heeded}
    try:
        yield children
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _has_keyboard() -> bool:
    """Then the terminal has sent its signal to the command too."""
    if sys.platform == "win32":
        return True
    return any(os.isatty(fd) and _is_foreground(fd) for fd in (0, 1, 2))


def _is_foreground(terminal: int) -> bool:
    with suppress(OSError):
        return sys.platform != "win32" and os.tcgetpgrp(terminal) == os.getpgrp()
    return False
