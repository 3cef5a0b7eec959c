"""The methods that place a data set's test terms, and the baseline ``signals`` for any pairs."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from pairlab import placing
from pairlab.common.errors import PairlabError
from pairlab.data.pairs import PairData
from pairlab.data.taxonomy import TaxonomyData
from pairlab.experiments.models import model_of
from pairlab.placing.candidates import LIKELY
from pairlab.tasks.base import Outcome
from pairlab.tasks.build import device_of
from pairlab.tasks.directed.baseline import SignalsBaseline
from pairlab.tasks.directed.evaluate import Evaluation
from pairlab.tasks.recipe import Recipe
from pairlab.tasks.scorers import Settings, Trained, train_scorer

METHODS = {"judge": "place", "signals": "signals", "head": "rank", "cosine": "untrained"}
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
    stand in its tables. With ``tuned``, the settings of an :class:`EncoderTuner`, the
    judge's heads train along with the encoder.
    """
    if method not in METHODS:
        raise PairlabError(f"pipeline.method is '{method}'; choose from {', '.join(METHODS)}")
    if method == "signals" and not place:
        return SignalsBaseline(data).outcome(data.test, settings["task"]["queries"])
    if not isinstance(data, TaxonomyData):
        raise PairlabError(
            f"method={method} places terms, so it needs a taxonomy: data=mesh, data=texeval_food "
            "or data=file"
        )
    seed, device = settings["seed"], device_of(settings)
    if method == "judge" and tuned:
        return tuned_if_better(placing.fit_frozen_and_tuned(data, settings | tuned))
    if method == "judge":
        return _judge(data, _head(data, seed, steps, device), seed < ablated_seeds, settings)
    taxonomy = placing.TrainingTaxonomy(data)
    scorer = (
        taxonomy.for_test(_head(data, seed, steps, device).scorer) if method == "head" else None
    )
    baseline = SignalsBaseline(data).weighted if method == "signals" else None
    evaluation = placing.evaluate(taxonomy.test, scorer=scorer, baseline=baseline)
    return Outcome(evaluation.metrics(METHODS[method]))


@lru_cache(maxsize=1)  # The methods `judge` and `head` share it.
def _head(data: TaxonomyData, seed: int, steps: int | None, device: str) -> Trained:
    recipe = Recipe("directed", seed, steps, device=device)
    (settings,) = recipe.candidates(recipe.default[0], len(data.train.pairs))
    settings["datamodule"]["unrelated"] = True
    return train_scorer(settings, data)


def _judge(data: TaxonomyData, head: Trained, ablate: bool, run: Settings) -> Outcome:
    trained = placing.fit(data, head.scorer, head.settings)
    outcome = _measure(trained, ablate)
    if run["save_models"]:
        shown = {name: outcome.metrics[name] for name in SHOWN}
        head = head._replace(settings=head.settings | {"encoder": run["encoder"]})
        queries = head.settings["task"]["val_queries"]
        held_out = Evaluation(head.scorer, data, data.val, queries).against_random()
        outcome.model = model = model_of(head, data, data.train.pairs, held_out, shown)
        model.judge = trained.placer(model.scorer, model.sources, list(data.texts or ()))
    return outcome


def tuned_if_better(judges: dict[str, placing.TrainedJudge]) -> Outcome:
    """The judge with the tuned encoders or without them, whichever does better out of fold."""
    tried = {name: _measure(judge) for name, judge in judges.items()}
    chosen = max(tried, key=lambda name: tried[name].metrics["val_hits_at_1"])
    both = {"is_tuned": float(chosen == "tuned")}
    for name, outcome in tried.items():
        both[f"val_hits_{name}"] = outcome.metrics["val_hits_at_1"]
        both[f"hits_{name}"] = outcome.metrics["hits_at_1"]
    return replace(tried[chosen], metrics=tried[chosen].metrics | both)


def _measure(trained: placing.TrainedJudge, ablate: bool = False) -> Outcome:
    """With ``ablate``, the judge is fitted and tested again without each family of signals."""
    answers, tested = trained.test.answers, trained.tested
    found = placing.evaluate(trained.test, trained.placed).metrics("place")
    found["shortlist_recall"] = float(answers.right(trained.placed).any(1).mean())
    accepted = trained.validated.at_precision(PRECISION, LIKELY).threshold
    for name, threshold in (("confident", CONFIDENT), ("accepted", accepted)):
        cut = tested.at(threshold)
        found[f"{name}_share"] = cut.share
        if cut.share:
            found[f"{name}_precision"] = cut.precision
    found["val_hits_at_1"] = float(trained.validated.right.mean())

    def hits(placed: np.ndarray) -> float:
        return float(np.mean(answers.ranks(placed) == 1))

    if trained.taxonomy.data.described:
        found["hits_by_name_alone"] = hits(trained.placed_by_name())
    families = dict.fromkeys(name.partition(".")[0] for name in trained.shortlist.names)
    for family in families if ablate else ():
        found[f"hits_without_{family}"] = hits(trained.placed_without(family))
    curve = {"x": tested.confidence.round(4).tolist(), "y": tested.right.astype(int).tolist()}
    return Outcome(found, {"reliability": curve})
