"""``run.py`` and ``pairlab run``: plan a sweep, launch its jobs, and write its table."""

import argparse
import shutil
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import hydra
from hydra.errors import CompactHydraException

from pairlab.cli import process
from pairlab.common.errors import PairlabError, Terminated, describe
from pairlab.common.files import conf_dir, lock
from pairlab.common.temporary import attribute
from pairlab.common.wording import called_from
from pairlab.experiments import collect, job, protocol
from pairlab.experiments.beside import Beside
from pairlab.experiments.plan import Plan, Run
from pairlab.experiments.stored import Stored

RESUME = "Finished runs are kept: the same command resumes."
# Hydra answers these itself, and runs nothing.
QUESTIONS = ("--cfg", "-c", "--info", "-i", "--help", "-h", "--hydra-help", "--version")


def main(arguments: Sequence[str]) -> None:
    """Run the sweep that ``arguments`` describe. Anything but success ends in ``SystemExit``."""
    process.use_utf8()
    if any(text.partition("=")[0] in QUESTIONS for text in arguments):
        with attribute(sys, "argv", [sys.argv[0], *arguments]):
            return hydra.main(str(conf_dir()), "config", version_base="1.3")(job.job)()
    options = _parser().parse_intermixed_args(arguments)
    advice = ""
    try:
        with process.sigterm_raises():
            if options.config_dir and not options.config_dir.is_dir():
                raise PairlabError(f"--config-dir is '{options.config_dir}', which is no folder")
            plan = Plan(options.overrides, options.config_dir)
            with called_from("experiment"):
                beside = Beside(plan) if plan.config.beside else None
                runs = beside.runs if beside else plan.runs
                _refuse_losses(plan, runs)
                if plan.config.dry_run:
                    from pairlab.experiments.preview import preview

                    return print(preview(plan, runs))
            advice = f"\n{RESUME}"
            _run(plan, runs, beside)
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


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("pairlab run", add_help=False)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--config-dir", "-cd", type=Path)
    parser.add_argument("--multirun", "-m", action="store_true")  # Every command is one.
    return parser


def _refuse_losses(plan: Plan, runs: Sequence[Run]) -> None:
    if earlier := Stored.read(plan.folder):
        earlier.refuse_losses(runs, Path(plan.config.out_dir, "records"))


def _run(plan: Plan, runs: Sequence[Run], beside: Beside | None) -> None:
    config, folder = plan.config, plan.folder
    jobs = job.new_folder(config.out_dir)
    rows = job.launch(runs, config, jobs)
    if beside:
        beside.check_results(rows)
    from pairlab.report import Experiment

    with lock(Path(config.out_dir, "records", config.name)):
        collect.write_csvs(runs, rows, folder, config.report.curve_seeds, beside and beside.table)
        protocol.write(beside.protocols if beside else protocol.shared_by(runs), folder)
        print(Experiment.of_sweep(folder, config).write())
    print(f"Wrote {folder}", file=sys.stderr)
    if errors := Counter(row["error"] for row in rows if "error" in row):
        lines = [f"error: {count} run(s) failed: {text}" for text, count in errors.items()]
        sys.exit("\n".join([*lines, f"Their logs are in {jobs}"]))
    shutil.rmtree(jobs, ignore_errors=True)
