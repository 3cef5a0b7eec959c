"""What has been released keeps working. Never write the files here again: only add to them."""

import inspect
import json
from pathlib import Path

import pytest
from hydra.utils import get_object
from omegaconf import OmegaConf
from support import TINY, sweep

import pairlab
from pairlab.cli.main import _parser
from pairlab.common.files import conf_dir
from pairlab.experiments import records

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "names.json").read_text())


def dotted_keys(node, prefix=""):
    for key, value in node.items():
        yield f"{prefix}{key}"
        if isinstance(value, dict):
            yield from dotted_keys(value, f"{prefix}{key}.")


@pytest.mark.parametrize(("path", "arguments"), RELEASED["callables"].items())
def test_a_name_imports_and_takes_its_arguments(path, arguments):
    parameters = inspect.signature(get_object(path)).parameters
    positional = [name for name, p in parameters.items() if p.kind is p.POSITIONAL_OR_KEYWORD]
    by_position, _, by_keyword = (part.split() for part in arguments.partition("*"))
    assert positional[: len(by_position)] == by_position
    assert set(by_keyword) <= set(parameters)
    required = {
        name for name, p in parameters.items() if p.default is p.empty and p.name in positional
    }
    assert required <= set(by_position)


def test_an_old_path_gives_the_same_object():
    from pairlab.tasks.margin_monitor import MarginMonitor

    assert MarginMonitor is get_object("pairlab.tasks.margin.monitor.MarginMonitor")
    assert pairlab.errors.PairlabError is pairlab.PairlabError
    with pytest.raises(ModuleNotFoundError):
        import pairlab.data.nothing as _  # noqa: F401


@pytest.mark.parametrize(("command", "flags"), RELEASED["flags"].items())
def test_a_command_has_its_flags(command, flags, capsys):
    with pytest.raises(SystemExit):
        _parser().parse_args([command, "--help"])
    assert set(flags.split()) <= set(capsys.readouterr().out.split())


def test_config_files_have_their_keys():
    for name, keys in RELEASED["configs"].items():
        node = OmegaConf.to_container(OmegaConf.load(conf_dir() / f"{name}.yaml"))
        assert set(keys.split()) <= set(dotted_keys(node)), name


def test_runs_csv_has_its_columns(tmp_path):
    old = ["task._target_=pairlab.tasks.directed.DirectedTask"]
    old += ["datamodule._target_=pairlab.data.directed.DirectedData"]
    assert set(RELEASED["columns"].split()) <= set(sweep(tmp_path, *TINY, *old))


def test_a_record_of_format_1_opens_whole():
    path = HERE / "record-1.json"
    assert records.load(path) == json.loads(path.read_text())
