"""A signal stops a command wherever it lands."""

import signal
import sys
import time
from contextlib import suppress

import pytest

from pairlab.cli import stopping
from pairlab.common.errors import Terminated

each_signal = pytest.mark.parametrize(
    ("number", "error"), [(signal.SIGINT, KeyboardInterrupt), (signal.SIGTERM, Terminated)]
)


@pytest.fixture(autouse=True)
def in_the_foreground(monkeypatch):
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)  # A stop replaces it.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def work(seconds):
    for _ in range(round(100 * seconds)):
        time.sleep(0.01)


def in_a_finaliser(number):
    class Finalised:
        def __del__(self):
            signal.raise_signal(number)

    Finalised()


def where_everything_is_caught(number):
    with suppress(BaseException):
        signal.raise_signal(number)


@each_signal
@pytest.mark.parametrize("land", [in_a_finaliser, where_everything_is_caught])
def test_a_lost_signal_still_stops_the_work_without_a_traceback(number, error, land, monkeypatch):
    monkeypatch.setattr(sys, "unraisablehook", (reported := []).append)
    with pytest.raises(error), stopping.on_signals():
        land(number)
        work(10)
        reported.append("the work was finished")
    assert not reported


@each_signal
def test_an_error_that_a_signal_caused_is_the_stop(number, error):
    with pytest.raises(error), stopping.on_signals():
        try:
            signal.raise_signal(number)
        finally:
            raise UnboundLocalError


@each_signal
def test_slow_clean_up_is_finished(number, error):
    is_clean = False
    with pytest.raises(error), stopping.on_signals():
        try:
            signal.raise_signal(number)
        finally:
            work(3 * stopping.REPEAT_SECONDS)
            is_clean = True
    assert is_clean


def test_a_second_ctrl_c_ends_clean_up():
    is_clean = False
    with pytest.raises(KeyboardInterrupt), stopping.on_signals():
        try:
            signal.raise_signal(signal.SIGINT)
        finally:
            signal.raise_signal(signal.SIGINT)
            is_clean = True
    assert not is_clean


def test_a_background_job_goes_on_ignoring_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with stopping.on_signals():
        assert signal.getsignal(signal.SIGINT) == signal.SIG_IGN


def test_errors_in_finalisers_are_reported_until_a_stop(monkeypatch):
    class HalfMade:
        def __del__(self):
            raise AttributeError

    monkeypatch.setattr(sys, "unraisablehook", (reported := []).append)
    with pytest.raises(KeyboardInterrupt), stopping.on_signals():
        HalfMade()
        signal.raise_signal(signal.SIGINT)
    HalfMade()
    assert len(reported) == 1


@each_signal
def test_the_earlier_handler_comes_back(number, error):
    before = signal.getsignal(number)
    with pytest.raises(error), stopping.on_signals():
        signal.raise_signal(number)
    work(3 * stopping.REPEAT_SECONDS)  # No repeat may follow.
    assert signal.getsignal(number) == before
