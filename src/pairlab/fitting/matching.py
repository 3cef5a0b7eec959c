"""``fit A B``: with known matches, test a matcher on some, then fit it again on all."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pairlab import matching, reviewing
from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, log
from pairlab.data.splits import TEST
from pairlab.fitting.options import Options
from pairlab.io import FieldKind, Matches
from pairlab.matching import Matcher
from pairlab.model.model import MatchingModel, Model
from pairlab.scoring.quality import Quality
from pairlab.tasks.recipe import matching_settings

POOR_SHORTLIST = 0.5  # The share of the known matches below which the user is warned.


def fit(tables: Sequence[Any], head: Any, options: Options) -> Model:
    """A model that can ``match``."""
    if head not in (None, "joint_metric"):
        raise PairlabError("For two tables of records the head is joint_metric. Leave out --head")
    settings = matching_settings(options.seed, options.steps, options.max_fpr, options.device)
    answers = reviewing.read_answers(options.reviewed, options.charset)
    traced = partial(reviewing.traced, answers)
    data = matching.read_tables(
        tables, options.matches, options.columns, options.id, options.reading, traced
    )
    is_tested = options.matches is not None
    parts = matching.checked_parts(data, options.seed) if is_tested else np.zeros(0, int)
    data = matching.with_encoders(data, options.encoder, options.target_encoder, options.prompt)
    are_images = all(records.fields(FieldKind.IMAGE) for records in (data.sources, data.targets))
    if are_images and options.encoder is None and options.target_encoder is None:
        data = matching.with_best_image_encoder(data, data.known[parts != TEST].positives)

    log.info("Fitting the judge")
    extras = None
    if not is_tested:
        if not data.shared_space and not data.fields:
            raise PairlabError(
                "Only known matches can relate two encoders. Give some with --matches"
            )
        if data.shared_space and (are_images or options.encoder is not None):
            extras = matching.Extras(encoder=True, head=False, search=True)
    matcher = first = matching.fit(data, settings, parts, extras=extras)
    if is_tested:
        log.info("Fitting again, on all the known pairs")
        matcher = matching.fit(data, settings, earlier=first)
    quality = matching.estimated_quality(matcher)
    if is_tested:
        quality = _tested(first, data.known[parts == TEST], quality)
    quality.findings.extend(reviewing.summary(answers))
    matcher.charset = options.charset
    return MatchingModel(matcher, quality, {"seed": options.seed})


def _tested(matcher: Matcher, test: Matches, final: Quality) -> Quality:
    """The test of ``matcher``, and then what the ``final`` one expects."""
    data, candidates, notes = matcher.data, matcher.own_candidates, []
    if candidates.among(data.known.positives, candidates.pairs).mean() < POOR_SHORTLIST:
        notes.append(
            "Most known matches are not among their records' nearest candidates. "
            f"Check that the first id column of {test.name} is for {data.sources.name}."
        )
        log.warning(notes[-1])
    known = count(len(data.known) + len(test), "known pair")
    notes.append(f"The saved model was then fitted again, on all {known}. The rest is estimated.")
    quality = matching.evaluate(matcher, test).quality("held-out pairs", notes)
    return replace(quality, findings=quality.findings + final.findings)
