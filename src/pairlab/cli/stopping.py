"""Ctrl-C and SIGTERM stop a command by an exception, so that its scratch files are removed.

That exception is raised wherever the program happens to be, and it can be lost there: Python drops
what a finaliser raises, and a library may catch everything. So it is raised until it gets through.
"""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pairlab.common.errors import Terminated

ERRORS = {signal.SIGINT: KeyboardInterrupt, signal.SIGTERM: Terminated}
REPEAT_SECONDS = 0.1


@contextmanager
def on_signals() -> Iterator[None]:
    """In this block Ctrl-C raises ``KeyboardInterrupt``, and SIGTERM raises ``Terminated``."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    stop = _Stop()
    repeater = threading.Thread(target=stop.repeat, daemon=True)
    with ExitStack() as undo:
        for number in ERRORS:
            if signal.getsignal(number) != signal.SIG_IGN:  # A background job ignores Ctrl-C.
                undo.callback(signal.signal, number, signal.signal(number, stop.handle))
        repeater.start()
        undo.callback(repeater.join)
        undo.callback(stop.ended.set)
        try:
            yield
        finally:
            if stop.received:  # A library may have turned it into an error of another kind.
                raise ERRORS[stop.received]


class _Stop:
    def __init__(self) -> None:
        self.received: signal.Signals | None = None
        self.is_repeat = False
        self.ended = threading.Event()

    def handle(self, number: int, _: object) -> None:
        """A repeat waits for clean-up that is under way. A user's second Ctrl-C does not."""
        is_repeat, self.is_repeat = self.is_repeat, False
        if is_repeat and sys.exception():
            return
        self.received = signal.Signals(number)
        # Until the process ends: no traceback for a lost stop, or for an object it left half made.
        sys.unraisablehook = lambda _: None
        raise ERRORS[self.received]

    def repeat(self) -> None:
        while not self.ended.wait(REPEAT_SECONDS):
            if self.received:
                self.is_repeat = True
                _thread.interrupt_main(self.received)
