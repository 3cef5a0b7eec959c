"""``fit A B --matches FILE``: test a matcher on held-out pairs, then fit it again on all."""

from collections.abc import Sequence
from typing import Any

from pairlab import matching
from pairlab.common.errors import PairlabError
from pairlab.common.messages import count, listing, log
from pairlab.data.splits import TEST
from pairlab.fitting.options import Options
from pairlab.io import FieldKind, Matches
from pairlab.matching import Matcher
from pairlab.matching.heads import calibration_of, train_head
from pairlab.model.model import Model
from pairlab.scoring.quality import Quality
from pairlab.tasks.recipe import matching_settings
from pairlab.tasks.scorers import Settings

POOR_SHORTLIST = 0.5  # The share of the known matches below which the user is warned.


def fit(tables: Sequence[Any], head: Any, options: Options) -> Model:
    """A model that can ``match``. Its report is about the test, before the second fit."""
    if head not in (None, "joint_metric"):
        raise PairlabError("With --matches the head is joint_metric. Leave out --head")
    settings = matching_settings(options.seed, options.steps, options.max_fpr, options.device)
    data = matching.read_tables(
        tables, options.matches, options.columns, options.id, options.reading
    )
    parts = matching.checked_parts(data, options.seed)
    data = matching.encode(data, options.encoder, options.target_encoder, options.prompt)

    log.info("Training the head and the judge")
    tested = matching.fit(data, settings, parts)
    quality = _report(tested, data.known[parts == TEST])

    log.info("Fitting again, on all the known pairs")
    matcher = matching.fit(data, settings, signals=tested.own_candidates.fields)
    return matching_model(matcher, settings, quality)


def matching_model(matcher: Matcher, settings: Settings, quality: Quality) -> Model:
    """``matcher``, with a head for ``score`` and ``rank`` that is trained on all its matches."""
    data = matcher.data
    trained = train_head(settings, data, data.known.positives)
    calibration = calibration_of(trained.scorer, matcher.own_candidates, data)
    sides = matcher.source_items, matcher.target_items
    return Model.of("matching", trained, sides, data.known.positives, calibration, quality, matcher)


def _report(matcher: Matcher, test: Matches) -> Quality:
    data, candidates, notes = matcher.data, matcher.own_candidates, []
    if data.fields:
        names = [a if a == b else f"{a}={b}" for a, b, _ in data.fields]
        notes.append(f"Fields compared: {listing(names)}.")
    if matcher.examples and matcher.examples.draws_negatives:
        notes.append(
            "Non-matches were drawn from the other candidates of the sources that have a known "
            "match, so list all the matches of each such source."
        )
    if (held := candidates.among(data.known.positives, candidates.pairs).mean()) < POOR_SHORTLIST:
        notes.append(
            f"Only {held:.0%} of the known matches are among their records' nearest candidates. "
            f"Check that the first id column of {test.name} is for {data.sources.name}."
        )
        log.warning(notes[-1])
    known = count(len(data.known) + len(test), "known pair")
    notes.append(f"The saved model was then fitted again, on all {known}.")
    quality = matching.evaluate(matcher, test).quality("held-out pairs", notes)
    has_text = candidates.fields.has_text
    if data.targets.fields(FieldKind.IMAGE) and not has_text and not quality.better:
        quality.findings.append(
            "Without text to compare, much rests on the encoder. For images that are all framed "
            "alike, such as portraits, try --encoder hog."
        )
    return quality
