"""The methods that place a data set's test terms, and the rival ``signals`` for any pairs."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from pairlab.common.errors import PairlabError
from pairlab.data.pairs import PairData
from pairlab.data.taxonomy import TaxonomyData
from pairlab.experiments.models import model_of
from pairlab.fitting.placing import placer_of
from pairlab.placing.answers import Answers
from pairlab.placing.candidates import LIKELY, Queries, ranked
from pairlab.placing.judge import Judge
from pairlab.placing.picks import PICKS, Picks
from pairlab.placing.training import Placing, Site
from pairlab.placing.tuned import TunedPlacing
from pairlab.scoring.acceptance import Acceptance
from pairlab.scoring.scorer import untrained
from pairlab.signals.directed import DirectedSignals
from pairlab.tasks.base import Outcome, PairTask
from pairlab.tasks.build import Settings
from pairlab.tasks.directed.rival import SignalsRival
from pairlab.tasks.loop import train
from pairlab.tasks.recipe import Recipe

METHODS = ("judge", "signals", "head", "cosine")
CONFIDENT, PRECISION = 0.8, 0.9
SHOWN = ("hits_at_1", "hits_at_10", "mrr", "wu_palmer")


def run(
    settings: Settings,
    data: PairData,
    method: str,
    steps: int | None = None,
    ablated_seeds: int = 0,
    place: bool = False,
    tuned: Settings | None = None,
) -> Outcome:
    """Test one of ``METHODS``. Heads are trained as ``fit`` trains them, for at most ``steps``.

    For the seeds below ``ablated_seeds``, the judge is fitted again without each family of signals.
    Without ``place``, the signals are measured as a head is in the directed task, so that they can
    stand in its tables. With ``tuned``, the settings of a :class:`Tuner`, the judge's heads train
    along with the encoder.
    """
    if method not in METHODS:
        raise PairlabError(f"pipeline.method is '{method}'; choose from {', '.join(METHODS)}")
    if method == "signals" and not place:
        return SignalsRival(data).outcome(data.test, settings["task"]["queries"])
    if not isinstance(data, TaxonomyData):
        raise PairlabError(
            f"method={method} places terms, so it needs a taxonomy: data=mesh, data=texeval_food "
            "or data=file"
        )
    seed = settings["seed"]
    if method == "judge" and tuned:
        return tuned_if_better(TunedPlacing(data, settings | tuned))
    if method == "judge":
        return _judge(data, seed, steps, seed < ablated_seeds, settings)
    site = Site(data)
    _, queries, answers = site.held_out(data.test.pairs)
    hidden = queries.hidden(site.signals)
    if method == "signals":
        weighted = SignalsRival(data).weighted
        lists = weighted.best(site.signals, queries.entries, queries.own, hidden, PICKS)
    else:
        scorer = untrained(data.item_encoder(), data.item_encoder())
        if method == "head":
            scorer = _head(data, seed, steps)[0].scorer
        lists = Picks.of(scorer, queries.entries.vectors, site.terms).without(hidden).items
    return Outcome(_measured(site.signals, queries, answers, lists))


@lru_cache(maxsize=1)  # The methods `judge` and `head` share it.
def _head(data: TaxonomyData, seed: int, steps: int | None) -> tuple[PairTask, Settings]:
    recipe = Recipe("directed", seed, steps)
    (settings,) = recipe.candidates(recipe.default[0], len(data.train.pairs))
    settings["datamodule"]["unrelated"] = True
    with torch.random.fork_rng(devices=[]):
        task: Any = train(settings, data)[0]
    return task, settings


def _judge(
    data: TaxonomyData, seed: int, steps: int | None, ablate: bool, run: Settings
) -> Outcome:
    task, settings = _head(data, seed, steps)
    placing = Placing.beside(data, task.scorer, settings)
    outcome, judge, acceptance = examine(placing, ablate)
    if run["save_models"]:
        shown = {name: outcome.metrics[name] for name in SHOWN}
        model = model_of(task, data, settings | {"encoder": run["encoder"]}, shown)
        placer = placer_of(placing, model, list(data.texts or ()), judge, acceptance)
        outcome.model = replace(model, judge=placer)
    return outcome


def tuned_if_better(tuned: TunedPlacing) -> Outcome:
    """The judge with the tuned encoders or without them, whichever does better out of fold."""
    frozen = Placing(tuned.site, None, tuned.seed, tuned.schedule)
    tried = {"frozen": examine(frozen)[0], "tuned": examine(tuned)[0]}
    chosen = max(tried, key=lambda name: tried[name].metrics["val_hits_at_1"])
    both = {"is_tuned": float(chosen == "tuned")}
    for name, outcome in tried.items():
        both[f"val_hits_{name}"] = outcome.metrics["val_hits_at_1"]
        both[f"hits_{name}"] = outcome.metrics["hits_at_1"]
    return replace(tried[chosen], metrics=tried[chosen].metrics | both)


def examine(placing: Placing, ablate: bool = False) -> tuple[Outcome, Judge, Acceptance]:
    """Fit a judge and test it. With ``ablate``, do so again without each family of signals."""
    lessons, signals, seed = placing.lessons(), placing.site.signals, placing.seed
    judge, held_out = lessons.fit(seed)
    sources, queries, answers = placing.site.held_out(placing.site.data.test.pairs)
    shortlist = placing.shortlist(sources, queries)
    lists, confidence = ranked(shortlist.candidates, judge.confidence(shortlist))
    tested = Acceptance.of_top_picks(confidence, answers.right(lists))
    found = _measured(signals, queries, answers, lists)
    found["shortlist_recall"] = float(answers.right(lists).any(1).mean())
    cuts = {"confident": CONFIDENT, "accepted": held_out.at_precision(PRECISION, LIKELY).threshold}
    for name, threshold in cuts.items():
        cut = tested.at(threshold)
        found[f"{name}_share"] = cut.share
        if cut.share:
            found[f"{name}_precision"] = cut.precision

    found["val_hits_at_1"] = float(held_out.right.mean())

    def hits(candidates: np.ndarray, confidence: np.ndarray) -> float:
        return float(np.mean(answers.ranks(ranked(candidates, confidence)[0]) == 1))

    if placing.site.data.described:
        by_name = placing.shortlist(sources, queries, by_name=True)
        found["hits_by_name_alone"] = hits(by_name.candidates, judge.confidence(by_name))
    families = dict.fromkeys(name.partition(".")[0] for name in shortlist.names)
    for family in families if ablate else ():
        names = [name for name in shortlist.names if name.startswith(f"{family}.")]
        lesser, _ = replace(lessons, shortlist=lessons.shortlist.without(names)).fit(seed)
        confidence = lesser.confidence(shortlist.without(names))
        found[f"hits_without_{family}"] = hits(shortlist.candidates, confidence)
    curve = {"x": tested.confidence.round(4).tolist(), "y": tested.right.astype(int).tolist()}
    return Outcome(found, {"reliability": curve}), judge, held_out + tested


def _measured(
    signals: DirectedSignals, queries: Queries, answers: Answers, lists: np.ndarray
) -> dict[str, float]:
    """The usual metrics; and the accuracy apart for queries whose description names a parent."""
    found = answers.metrics(lists) | {"queries": len(lists)}
    if signals.mentions is not None and queries.entries.words is not None:
        mentioned = signals.mentions.in_descriptions(queries.entries.words)
        is_named = mentioned.multiply(answers.parents).sum(axis=1) > 0
        is_right, found["named_queries"] = answers.ranks(lists) == 1, int(is_named.sum())
        for name, rows in (("hits_if_named", is_named), ("hits_if_unnamed", ~is_named)):
            if rows.any():
                found[name] = float(is_right[rows].mean())
    return found
