"""Give a directed model its judge, and say how well it places terms."""

from dataclasses import replace

import numpy as np

from pairlab.common.messages import count, log
from pairlab.data.taxonomy import TaxonomyData
from pairlab.model.model import Model
from pairlab.placing.candidates import ranked
from pairlab.placing.judge import Judge
from pairlab.placing.picks import Picks
from pairlab.placing.placer import Placer
from pairlab.placing.report import accepted_shares, rankings, standing
from pairlab.placing.training import Placing, vectors_of
from pairlab.scoring.acceptance import Acceptance
from pairlab.signals.weighted import WeightedSignals
from pairlab.tasks.build import Settings


def with_placer(
    model: Model, data: TaxonomyData, keys: list[str], settings: Settings, rival: WeightedSignals
) -> Model:
    """``model`` with a judge. ``settings`` trained its head, and ``keys`` name its terms.

    ``data`` holds the frozen vectors, even if the model's encoder was tuned.
    """
    log.info("Training the judge")
    placing = Placing.beside(data, model.scorer, settings)
    site, (judge, held_out) = placing.site, placing.lessons().fit(settings["seed"])

    sources, queries, answers = site.held_out(data.test.pairs)
    shortlist = placing.shortlist(sources, queries)
    lists, confidence = ranked(shortlist.candidates, judge.confidence(shortlist))
    tested = Acceptance.of_top_picks(confidence, answers.right(lists))
    acceptance = held_out + tested
    title = (
        f"Choosing the parent of {count(len(sources), 'held-out term')} among "
        f"{count(len(site.terms), 'term')}, where a further ancestor counts as wrong:"
    )
    picks = Picks.of(model.scorer, vectors_of(model.scorer, sources), site.terms)
    rivals = rankings(picks, rival, site.signals, queries)
    ties = model.scorer.target.encoder.first_equal(site.terms)
    quality = standing(model.quality.head, title, answers, {"place": lists, **rivals}, ties)
    quality.findings.append(accepted_shares(acceptance))
    placer = placer_of(placing, model, keys, judge, acceptance)
    return replace(model, judge=placer, quality=replace(model.quality, placing=quality))


def placer_of(
    placing: Placing, model: Model, keys: list[str], judge: Judge, acceptance: Acceptance
) -> Placer:
    """A tested judge, to place terms in the whole taxonomy: nothing is held out any more."""
    site, data = placing.site, placing.site.data
    splits, picks = (data.train, data.val, data.test), placing.picks
    unrelated = [split.unrelated for split in splits if split.unrelated is not None]
    return Placer(
        scorer=model.scorer,
        keys=keys,
        entries=replace(site.entries, vectors=model.sources.known.matrix),
        frozen=model.sources.frozen,
        edges=np.concatenate([split.pairs for split in splits]),
        rejected=np.concatenate([data.train.pairs[:0], *unrelated]),
        hierarchy=data.hierarchy,
        judge=judge,
        members=placing.members,
        picks=None if picks is None else Picks(site.terms[picks.items], picks.scores),
        acceptance=acceptance,
    )
