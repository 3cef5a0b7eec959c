"""Models that earlier releases saved give the answers that those releases gave.

Never write these folders again: they stand for the models that users have. Format 1 is from
621ebcf, and format 2 from e7eba8f.
"""

from pathlib import Path

import mock_shops
import pandas as pd
import pytest

import pairlab

HERE = Path(__file__).parent


def score(model, expected):
    return model.score(expected[["source", "target"]])


def place(model, expected):
    new = expected[["source", "source_name", "description"]].drop_duplicates()
    return model.place(new.set_axis(["id", "name", "description"], axis=1), 2)


ANSWERS = [
    ("format_1/directed", "", score),
    ("format_1/similarity", "", score),
    ("format_1/crossmodal", "", score),
    ("format_2/similarity", "", score),
    ("format_2/crossmodal", "", score),
    ("format_2/placing", "", place),
    ("format_2/placing", "-audit", lambda model, _: model.audit()[:10].iloc[:, :3]),
    ("format_2/placing", "-rank", lambda model, _: model.rank(["t7", "a new term"], top=3)),
    ("format_2/matching", "", lambda model, _: model.match()),
    ("format_2/matching", "-score", score),
    ("format_2/matching", "-new", lambda model, _: model.match(*mock_shops.generate(30, 1)[:2])),
]


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.parametrize(("name", "answers", "ask"), ANSWERS)
def test_a_released_model_answers_as_it_did(name, answers, ask, saved_again, tmp_path):
    model, expected = pairlab.load(HERE / name), pd.read_csv(HERE / f"{name}{answers}.csv")
    if saved_again:
        model.save(tmp_path / "model")
        model = pairlab.load(tmp_path / "model")
    tolerance = 1e-5 if ask is score else 1e-3
    pd.testing.assert_frame_equal(ask(model, expected), expected, atol=tolerance, check_dtype=False)
