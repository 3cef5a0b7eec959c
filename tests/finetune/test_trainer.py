import copy

import numpy as np
import pytest
import torch
from torch.nn.functional import normalize

import pairlab
from pairlab.encoders import SentenceEncoder
from pairlab.fitting.from_trainer import from_trainer
from pairlab.heads import Cosine, RoleBregman
from pairlab.losses import correlation_loss
from pairlab.losses.sentence import HeadLoss
from pairlab.scoring.scorer import HEAD_ALONE


@pytest.fixture(scope="module")
def model(base):
    return SentenceEncoder(str(base)).load().eval()


def columns(model, *lists):
    return [model.preprocess(texts) for texts in lists]


def test_the_cosine_head_gives_the_librarys_own_loss(model):
    from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss

    texts = ["big cat", "old red dog", "fish"], ["cat", "dog", "animal"], ["bird", "a", "new"]
    ours = HeadLoss(model, Cosine, temperature=0.05)(columns(model, *texts), None)
    theirs = MultipleNegativesRankingLoss(model)(columns(model, *texts), None)
    torch.testing.assert_close(ours, theirs, rtol=1e-4, atol=1e-5)


def test_a_shared_parent_is_no_negative_and_labels_are_ratings(model):
    loss = HeadLoss(model, Cosine, temperature=1.0)
    assert loss(columns(model, ["big cat", "old cat"], ["cat", "cat"]), None) == 0
    x, y, ratings = (
        ["big cat", "dog", "fish"],
        ["cat", "old dog", "bird"],
        torch.tensor([3.0, 2, 0]),
    )
    distances = 1 - model.similarity_pairwise(model.encode(x), model.encode(y))
    expected = correlation_loss(distances, ratings)
    torch.testing.assert_close(loss(columns(model, x, y), ratings), expected, atol=1e-4, rtol=0)


def test_a_head_trains_in_the_trainer_and_becomes_a_model(model, pairs, tmp_path):
    datasets = pytest.importorskip("datasets")
    pytest.importorskip("accelerate")
    import sentence_transformers as st

    own, held = copy.deepcopy(model), pairs[:40:5]
    rows = [{"child": x, "parent": y} for x, y in pairs if (x, y) not in held]
    data, loss = datasets.Dataset.from_list(rows), HeadLoss(own, RoleBregman, width=8, hidden=8)
    before = copy.deepcopy(loss.state_dict())
    arguments = st.SentenceTransformerTrainingArguments(
        tmp_path,
        max_steps=3,
        learning_rate=0.01,
        save_strategy="no",
        report_to="none",
        use_cpu=True,
    )
    st.SentenceTransformerTrainer(own, arguments, data, loss=loss).train()
    moved = [name for name, w in loss.state_dict().items() if not torch.equal(w, before[name])]
    assert {name.partition(".")[0] for name in moved} == {"head", "model"}

    from_trainer(loss, data, [*held, pairs[1]]).save(tmp_path / "model")
    saved = pairlab.load(tmp_path / "model")
    ids = np.array([saved.items.index("big cat")]), np.array([saved.items.index("cat")])
    x, y = (normalize(torch.tensor(own.encode([text]))) * 4 for text in ("big cat", "cat"))
    found = saved.scorer.mixed(HEAD_ALONE)(*ids)
    torch.testing.assert_close(found, loss.head(x, y).detach(), atol=1e-4, rtol=1e-3)
    assert "Test on 4 held-out pairs" in saved.quality.title
    assert len(saved.rank("big red cat", top=2)) == 2
    with pytest.raises(pairlab.PairlabError, match="that trained_on lacks"):
        from_trainer(loss, data, data)
