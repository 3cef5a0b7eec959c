"""``run.py`` and ``pairlab run``: plan a sweep, launch its jobs, and write its table."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import hydra
from hydra.errors import CompactHydraException
from omegaconf import DictConfig

from pairlab.cli import process, stopping
from pairlab.common.errors import PairlabError, Terminated, describe
from pairlab.common.files import conf_dir
from pairlab.common.temporary import attribute
from pairlab.experiments.plan import Plan

RESUME = "Finished runs are kept: the same command resumes."
# Hydra answers these itself, and runs nothing.
QUESTIONS = ("--cfg", "-c", "--info", "-i", "--help", "-h", "--hydra-help", "--version")


def main(arguments: Sequence[str]) -> None:
    """Run the sweep that ``arguments`` describe. Anything but success ends in ``SystemExit``."""
    process.use_utf8()
    if any(text.partition("=")[0] in QUESTIONS for text in arguments):
        with attribute(sys, "argv", [sys.argv[0], *arguments]):
            return hydra.main(str(conf_dir()), "config", version_base="1.3")(_never_called)()
    options = _parser().parse_intermixed_args(arguments)
    advice = ""
    try:
        with stopping.on_signals():
            if options.config_dir and not options.config_dir.is_dir():
                raise PairlabError(f"--config-dir is '{options.config_dir}', which is no folder")
            plan = Plan(options.overrides, options.config_dir)
            from pairlab.experiments.sweep import Sweep  # Slow, so after the plan's own errors.

            sweep = Sweep(plan)
            if plan.config.dry_run:
                return print(sweep.preview())
            advice = f"\n{RESUME}"
            failures = sweep.run(then=lambda: _report(plan))
    except KeyboardInterrupt:
        print(f"\nInterrupted.{advice}", file=sys.stderr)
        sys.exit(130)
    except Terminated:
        print(f"\nerror: Terminated (SIGTERM).{advice}", file=sys.stderr)
        raise
    except CompactHydraException as error:
        sys.exit(f"error: {str(error).partition('Config search path')[0].strip()}")
    except Exception as error:
        sys.exit(f"error: {describe(error)}{advice}")
    if failures:
        sys.exit(failures)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("pairlab run", add_help=False)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--config-dir", "-cd", type=Path)
    parser.add_argument("--multirun", "-m", action="store_true")  # Every command is one.
    return parser


def _report(plan: Plan) -> None:
    from pairlab.report import Experiment

    print(Experiment.of_sweep(plan.folder, plan.config).write())
    print(f"Wrote {plan.folder}", file=sys.stderr)


def _never_called(_: DictConfig) -> None:
    """``hydra.main`` wants a task, even to answer a question."""
