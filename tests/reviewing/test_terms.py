"""The loop for a taxonomy: `review`, a person's answers, `fit --reviewed`, and `place`."""

import openpyxl
import pandas as pd
import pytest
from made_up_taxonomy import KNOWN, PARENT, WORDS, WRONG, described, edges

import pairlab
from pairlab import PairlabError
from pairlab.cli.main import main
from pairlab.encoders import HashingEncoder

# Half of the new terms say nothing of their parent, so the model doubts them.
NEW = described(range(KNOWN, 260))
NEW.loc[::2, "description"] = ""
TRUE = {(f"t{i}", f"t{parent}") for i, parent in PARENT.items()}
PAIRS = edges(range(1, KNOWN))
PAIRS.loc[WRONG - 1, "parent"] = "t15"


def fit(pairs=PAIRS, **options):
    items = described(range(KNOWN))
    return pairlab.fit(pairs, items=items, encoder=HashingEncoder(32), steps=10, **options)


def pairs_of(table):
    return set(zip(table.source, table.target, strict=True))


def answered(review):
    asked = zip(review.source, review.target, strict=True)
    return review.assign(label=["yes" if pair in TRUE else "no" for pair in asked])


@pytest.fixture(scope="module")
def model():
    return fit()


@pytest.fixture(scope="module")
def answers(model):
    surprise = pd.DataFrame(
        [("t259", "t2", "yes", WORDS[259])], columns=["source", "target", "label", "source_name"]
    )
    review = answered(model.review(NEW[:-1], 30))
    return [review, surprise, answered(model.review(count=5))]


@pytest.fixture(scope="module")
def again(answers, tmp_path_factory):
    fit(reviewed=answers).save(path := tmp_path_factory.mktemp("again") / "model")
    return pairlab.load(path)


def test_a_review_holds_doubtful_terms_and_a_marked_random_share(model):
    review = model.review(NEW, 30)
    assert list(review)[:4] == ["source", "target", "label", "confidence"]
    assert len(pairs_of(review)) == 30 and (review.label == "").all()
    drawn, doubtful = (review[review.chosen == how] for how in ("at random", "doubtful"))
    assert len(drawn) == 6 and drawn.accepted.all()
    assert doubtful.confidence.max() < drawn.confidence.min()
    parent = int(drawn.target.iloc[0][1:])
    assert drawn.target_path.iloc[0] == " > ".join(WORDS[i] for i in (0, PARENT[parent], parent))


def test_terms_without_a_description_are_held_to_their_own_precision(model, caplog):
    placed = model.place(NEW, precision=0.8)
    assert placed.accepted[1::2].all() and not placed.accepted[::2].any()
    assert "Nothing without a description is accepted" in caplog.text
    by_name = model.judge.acceptance_by_name
    assert len(by_name.right) > 100 and by_name.right.mean() < 0.3


def test_every_answer_stands_and_is_not_asked_again(again, answers):
    said = pd.concat(answers[:2])
    placed = again.place(NEW, top=99)
    accepted = placed[placed.accepted == 1]
    assert pairs_of(said[said.label == "yes"]) <= pairs_of(accepted[accepted.confidence == 1])
    assert not pairs_of(said[said.label == "no"]) & pairs_of(placed)
    assert accepted[accepted.source == "t259"].target.tolist() == ["t2"]
    assert not pairs_of(said) & pairs_of(again.review(NEW, 100))
    unplaced = set(said.source) - set(said[said.label == "yes"].source)
    assert unplaced and not unplaced & set(placed.target)


def test_an_answer_overrules_the_taxonomy(again, answers):
    audited = pairs_of(again.audit())
    assert (f"t{WRONG}", "t15") in pairs_of(answers[2]) - audited
    assert (f"t{WRONG}", f"t{PARENT[WRONG]}") in audited
    assert not pairs_of(answers[2]) & pairs_of(again.review(count=20))


def test_answers_train_the_judge_but_do_not_measure_it(model, answers):
    reviewed = fit(reviewed=answers[0])
    assert len(reviewed.pairs) > len(model.pairs)
    assert len(reviewed.judge.acceptance.right) == len(model.judge.acceptance.right)
    report = " ".join(reviewed.quality.placing.findings)
    assert "Of 6 accepted pairs drawn at random, 6 were right" in report
    assert "(95% interval 0.61 to 1.00)" in report and "Another round" in report


def test_accepted_and_approved_terms_are_written_back_once(again, answers, caplog):
    table = described(range(KNOWN)).assign(parent=["", *edges(range(1, KNOWN)).parent], note="x")
    before = table.copy()
    placed = again.place(NEW)
    wanted = pairs_of(placed[placed.accepted == 1])
    longer = again.place(NEW, into=table)
    assert table.equals(before) and longer[:KNOWN].equals(table)
    added = longer[KNOWN:]
    assert set(zip(added.id, added.parent, strict=True)) == wanted > {("t259", "t2")}
    assert added.name.tolist() == [WORDS[int(id_[1:])] for id_ in added.id]
    assert again.place(NEW, into=longer).equals(longer) and "has already" in caplog.text


def test_a_term_that_was_written_back_is_not_added_again_by_a_later_model(tmp_path):
    paths = [f"{WORDS[PARENT[i]]} > {WORDS[i]}" for i in range(16, 60)]
    new = pd.DataFrame({"id": ["n1"], "name": ["quite new"]})
    said = pd.DataFrame([("n1", WORDS[5], "yes", "quite new")])
    options = {"encoder": HashingEncoder(32), "steps": 2}
    options["reviewed"] = said.set_axis(["source", "target", "label", "source_name"], axis=1)
    pairlab.fit(paths, **options).save(tmp_path / "model")
    (old := tmp_path / "old.txt").write_text("\n".join(paths) + "\n")
    new.to_csv(tmp_path / "new.csv", index=False)
    command = ["place", str(tmp_path / "model"), str(tmp_path / "new.csv"), "--into", str(old)]
    with pytest.raises(SystemExit, match="--into needs --out"):
        main(command)
    main([*command, "--out", str(tmp_path / "later.txt")])
    later = (tmp_path / "later.txt").read_text().splitlines()
    assert set(later) - set(paths) == {f"{WORDS[5]} > quite new"}
    model = pairlab.fit(later, **options)
    assert "n1" not in model.items and model.place(new, into=later) == later


def test_the_command_writes_a_workbook_and_never_over_answers(model, tmp_path):
    model.save(tmp_path / "model")
    NEW.to_csv(tmp_path / "new.csv", index=False)
    command = ["review", str(tmp_path / "model"), str(tmp_path / "new.csv"), "--count", "9"]
    command += ["--out", str(path := tmp_path / "review.xlsx")]
    for _ in range(2):
        main(command)
    book = openpyxl.load_workbook(path)
    assert book.active.max_row == 10
    book.active["C2"] = "yes"
    book.save(path)
    with pytest.raises(SystemExit, match="holds answers already"):
        main(command)
    with pytest.raises(SystemExit, match=r"new\.csv, which is read"):
        main([*command[:-1], str(tmp_path / "new.csv")])
    with pytest.raises(PairlabError, match="is no review"):
        model.review(out=tmp_path / "new.csv")


def test_ids_that_a_spreadsheet_has_cut_are_restored():
    table = pd.DataFrame({"id": [f"{i + 1:04}" for i in range(40)], "name": WORDS[:40]})
    table["parent"] = ["", *(f"{PARENT[i] + 1:04}" for i in range(1, 40))]
    said = pd.DataFrame({"source": [77], "target": [6], "label": "yes", "source_name": "new"})
    model = pairlab.fit(table, reviewed=said, encoder=HashingEncoder(32), steps=2)
    new = pd.DataFrame({"id": ["0077"], "name": ["new"]})
    assert model.place(new, into=table).iloc[-1].tolist() == ["0077", "new", "0006"]
    with pytest.raises(PairlabError, match=f"'0006' is '{WORDS[34]}' in the DataFrame"):
        model.place(new, into=table.assign(name=WORDS[:40][::-1]))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("x", "t999", "yes")], "row 0: .* has no term 't999'"),
        ([("t3", "t3", "yes")], "its own parent"),
        ([("t3", "t2", "yes"), ("t2", "t3", "yes")], "contradict.*row 0.*row 1"),
        ([("t3", "t2", "yes"), (WORDS[3], "t2", "no")], "contradict.*row 0.*row 1"),
    ],
)
def test_answers_that_cannot_hold_are_refused(rows, message):
    with pytest.raises(PairlabError, match=message):
        fit(reviewed=pd.DataFrame(rows, columns=["source", "target", "label"]))
