"""Fine-tuning MiniLM on SemEval's Food taxonomy: one step, and the whole of `fit --finetune`."""

import copy
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch

import pairlab
from benchmarks.common import SHARED, Row, at_most, race, timed
from pairlab.common.temporary import attribute
from pairlab.data.pairs import Split, from_splits
from pairlab.data.readers import texeval
from pairlab.data.taxonomy import TaxonomyData, full_text
from pairlab.encoders import SentenceEncoder, network, text_network
from pairlab.tasks import build
from pairlab.tasks.recipe import Recipe

PAIRS = 200  # Enough to draw a batch from. The lower layers of all their texts are run first.


def run() -> Iterator[Row]:
    food = texeval.read("food")
    yield from whole_fit(food)
    yield from steps(food)


def whole_fit(food: TaxonomyData) -> Iterator[Row]:
    edges, names = food.before_test().pairs, np.array(food.names)
    known, queries = np.unique(edges), np.unique(food.test.pairs[:, 0])
    items = pd.DataFrame({"id": names, "name": names, "description": food.descriptions})
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        table = pd.DataFrame(names[edges], columns=["child", "parent"])
        table.to_csv(folder / "pairs.csv", index=False)
        items.iloc[known].to_csv(folder / "items.csv", index=False)
        command = [sys.executable, "-m", "pairlab", "fit", "pairs.csv", "--items", "items.csv"]
        command += ["--finetune", "--out", "model"]
        cold = os.environ | {"PAIRLAB_CACHE": str(folder / "cache")}
        seconds = timed(
            lambda: subprocess.run(command, cwd=folder, env=cold, stdout=sys.stderr, check=True)
        )
        texts = [full_text(names[query], food.descriptions[query]) for query in queries]
        picks = pairlab.load(folder / "model").rank(texts, top=1)["target"]
    true = set(map(tuple, names[food.test.pairs]))
    top_1 = np.mean([pair in true for pair in zip(names[queries], picks, strict=True)])
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9
    work = f"`fit --finetune` on Food, {len(edges):,} pairs with definitions, empty cache"
    # One thread's seconds can show that two cores meet the target, but not that they miss it.
    met = seconds < 600 or (None if os.environ.get(SHARED) else False)
    yield Row(work, "", f"{seconds:.0f} s", "< 600 s on two cores", met)
    yield Row("… its peak memory", "", f"{peak:.2f} GB", "< 4 GB", peak < 4)
    work = f"… top-1 of its `rank`, on the {len(queries)} published test terms"
    yield Row(work, "", f"{top_1:.3f}", "≥ 0.42", bool(top_1 >= 0.42))


def steps(food: TaxonomyData) -> Iterator[Row]:
    """Both sides read one text an item, cut to the same length, and update with fused AdamW."""
    ids, pairs = np.unique(food.train.pairs[:PAIRS], return_inverse=True)
    texts = [full_text(food.names[i], food.descriptions[i]) for i in ids]
    splits = [Split(part, np.arange(len(ids))) for part in np.split(pairs.reshape(-1, 2), [-2, -1])]
    encoder, recipe = SentenceEncoder(), Recipe("directed")
    data = replace(from_splits(splits, len(ids)), texts=texts)
    data = data.encoded(encoder)
    (frozen,) = recipe.candidates("role_bregman", PAIRS)
    settings = recipe.finetuning(frozen, "role_bregman", PAIRS)
    batch = build.task(frozen | {"datamodule": settings["datamodule"]}, data).data.batch(
        np.random.default_rng(0)
    )

    def ours(*patch: object, **changes: object) -> Callable[[], None]:
        task = build.task(settings | {"finetune": settings["finetune"] | changes}, data).train()
        optimizer = task.make_optimizer(task.parameter_groups())

        def step() -> None:
            with attribute(*patch) if patch else torch.enable_grad():
                _update(optimizer, task.training_step(batch))

        return step

    lesser = {
        "running the frozen layers at every step": ours(text_network, "KEPT_BYTES", 0),
        "padding all texts to one length": ours(text_network, "PASS_COST", {"cpu": 10**9}),
    }
    if network.has_bfloat16():
        lesser["float32, without bfloat16"] = ours(network, "has_bfloat16", lambda: False)
        lesser["torch's fused attention"] = ours(text_network, "SHORT", 0)
    theirs = _library_step(encoder.load(), texts, batch, settings["finetune"]["tokens"])
    contenders = ours(), ours(layers=None, dropout=True), theirs, *lesser.values()
    usual, whole, library, *others = race(*contenders, repeats=3)
    work = f"A step of `--finetune`, `role_bregman`, {len(batch['sources'])} of Food's pairs"
    beside = "sentence-transformers' `MultipleNegativesRankingLoss`"
    yield at_most(work, beside, usual, library, 1)
    yield at_most("… with all layers and dropout, as there", "the same", whole, library, 1)
    for name, seconds in zip(lesser, others, strict=True):
        yield Row("A step of `--finetune`", name, f"{usual / seconds:.2f}×")


def _library_step(model, texts: list[str], batch: dict, tokens: int) -> Callable[[], None]:
    """What its trainer does in a step, less the tokenising, which a worker can do meanwhile."""
    from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss

    model = copy.deepcopy(model).cpu().train()
    model.max_seq_length = tokens
    sides = batch["sources"], batch["targets"]
    columns = [model.preprocess([texts[i] for i in side]) for side in sides]
    loss = MultipleNegativesRankingLoss(model)
    optimizer = torch.optim.AdamW(model.parameters(), 2e-5, fused=True)

    def step() -> None:
        with torch.autocast("cpu", torch.bfloat16, network.has_bfloat16()):
            value = loss([dict(column) for column in columns], None)
        _update(optimizer, value)

    return step


def _update(optimizer: torch.optim.Optimizer, loss: torch.Tensor) -> None:
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
