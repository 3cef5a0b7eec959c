"""Citation2's protocol on random graphs of one tenth of its size, and of its full size."""

import multiprocessing
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import mock_citation2
import numpy as np
import torch

from benchmarks.common import Row, faster, memory, race

NODES, EDGES, QUERIES, STEPS = 2_927_963, 30_387_995, 86_596, 300


def run() -> Iterator[Row]:
    for divisor, size in ((10, "one tenth of Citation2's size"), (1, "Citation2's full size")):
        with tempfile.TemporaryDirectory() as folder:
            os.environ |= {"PAIRLAB_DATA": folder, "PAIRLAB_CACHE": folder}
            counts = (count // divisor for count in (NODES, EDGES, QUERIES))
            apart(mock_citation2.write, Path(folder), *counts)
            yield apart(convert, size)
            yield from apart(train_and_test, size, divisor == 1)


def apart(work: Callable, *arguments: object):
    """Call ``work`` in a process of its own, which has its own peak memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def convert(size: str) -> Row:
    from pairlab.data.readers import citation2

    start = time.perf_counter()
    citation2.read()
    taken = time.perf_counter() - start
    return Row(f"Converting OGB's files, at {size}", "", f"{taken:.0f} s, {memory('').measured}")


def train_and_test(size: str, judged: bool) -> list[Row]:
    from pairlab.scoring.ranks import score_lists
    from pairlab.tasks import build
    from pairlab.tasks.directed.evaluate import Evaluation
    from pairlab.tasks.loop import train

    settings = build.resolve(build.compose(["data=citation2", f"trainer.max_steps={STEPS}"]))
    data = build.dataset(settings)
    start = time.perf_counter()
    task, _ = train(settings, data)
    rows = [
        Row(
            f"{STEPS} training steps of 512 pairs, at {size}",
            "",
            f"{time.perf_counter() - start:.1f} s",
        )
    ]

    torch.set_grad_enabled(False)
    head, test, sample = task.head, data.test, 100
    start = time.perf_counter()
    Evaluation(task.scorer, data, test).official()
    ours = time.perf_counter() - start
    peak = memory("Peak memory of those two, mapped files included", 8 if judged else None)

    vectors = task.scorer.source
    lists = np.c_[test.pairs[:sample, 1], test.negatives[:sample]]

    def aligned() -> torch.Tensor:
        pairs = zip(test.pairs[:sample, 0], lists, strict=True)
        return torch.stack([head(vectors(np.full(len(row), s)), vectors(row)) for s, row in pairs])

    sources = head.encode_source(vectors(test.pairs[:sample, 0].copy()))
    positions = torch.arange(lists.size).view(lists.shape)
    once = score_lists(task.scorer, sources, head.encode_target(vectors(lists.ravel())), positions)
    torch.testing.assert_close(once, aligned(), atol=1e-3, rtol=1e-3)
    theirs = race(aligned, repeats=3)[0] * len(test.pairs) / sample
    beside = f"aligned batches, timed on {sample} queries"
    row = faster(f"The test protocol, at {size}", beside, ours, theirs, 20)
    return [*rows, row if judged else row._replace(target="", met=None), peak]
