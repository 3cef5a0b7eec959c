"""From a command's overrides to its runs."""

import pytest
from support import settings

from pairlab.experiments.plan import Plan


@pytest.mark.parametrize(
    "command",
    [
        "+experiment=synthetic_rate seed=0,2 data.train=100,400 head=structured loss=pair_hinge",
        "task=similarity data=synthetic head=siamese,structured head.a=0.1,1 seed=3",
    ],
)
def test_each_run_has_the_settings_that_hydra_composes_for_it(command):
    runs = Plan(command.split()).runs
    fixed = [text for text in command.split() if "," not in text]
    assert len(runs) == 4
    for run in runs:
        assert run.settings == settings(*fixed, *run.name.split())


def test_a_variant_stands_for_its_overrides_and_the_command_line_wins():
    grid = ["+experiment=solver_stability", "seed=0", "method=auc", "+study=ratio_10,batch_16"]
    (run,) = Plan([*grid, "datamodule.batch_size=5"]).runs  # `auc` is excluded with `batch_16`.
    batches = run.settings["datamodule"]
    assert (batches["imbalance"], batches["batch_size"]) == (10, 5)
    assert run.labels["study"] == "ratio_10" and run.changed == "datamodule.batch_size=5"


def test_a_repeat_has_its_experiments_own_settings_but_for_the_variant():
    cell = "direction_weight data=sick task.alpha=3.0"
    (run,) = Plan(["+experiment=robustness", f"+repeat='{cell}'", "seed=1", "+variant=faster"]).runs
    own = settings("+experiment=direction_weight", "data=sick", "task.alpha=3.0", "seed=1")
    own["tuning"]["rate_factor"] = 3
    assert run.settings == own | {"name": "robustness"} and run.changed == "variant=faster"
    assert run.labels["experiment"] == "direction_weight" and run.labels["task.alpha"] == 3


def test_a_repeat_may_list_several_cells():
    cells = "sick head=mlp,order task.alpha=0,2 tune.optimizer.lr=[0.1,0.2]"
    runs = Plan(["+experiment=robustness", f"+repeat='{cells}'", "seed=0"]).runs
    found = [(run.labels["head"], run.settings["task"]["alpha"]) for run in runs]
    assert found == [("mlp", 0), ("mlp", 2), ("order", 0), ("order", 2)]
    assert all(run.settings["tune"]["optimizer"]["lr"] == [0.1, 0.2] for run in runs)


def test_a_repeat_keeps_the_sweeps_own_exclusions():
    repeat = "+repeat='margin_mnist data=mnist_subset method=sgd_tuned'"
    runs = Plan(["+experiment=robustness", repeat]).runs
    assert [run.labels["seed"] for run in runs] == [0, 1, 2]


def test_an_axis_of_the_experiment_can_be_removed():
    grid = ["+experiment=synthetic_grid", "seed=0", "head=siamese", "data.uncertain=0.2"]
    (run,) = Plan([*grid, "~data.classes"]).runs
    assert "data.classes" not in run.labels
