"""Review files, out and back in."""

import openpyxl
import pandas as pd
import pytest

from pairlab import PairlabError
from pairlab.reviewing import read_answers, summary, write_review

REVIEW = pd.DataFrame(
    {
        "source": ["007", "=1+1", "1e5", "SEPT2"],
        "target": ["1/2", "b", "c", "_x0041_"],
        "label": "",
        "confidence": [0.5, 0.4, 0.9, 0.99],
        "name (source)": ["Acme kettle 2.5 l", "=A1", "same", "a_x0041_ b"],
        "name (target)": ["acme  kettle 25 l", "", "same", "c"],
        "accepted": [1, 0, 1, 1],
        "chosen": ["doubtful", "doubtful", "at random", "at random"],
    }
)


@pytest.fixture
def workbook(tmp_path):
    write_review(REVIEW, path := tmp_path / "review.xlsx")
    assert list(tmp_path.iterdir()) == [path]
    return path


def test_the_workbook_is_made_for_a_person(workbook):
    sheet = openpyxl.load_workbook(workbook, rich_text=True).active
    assert sheet.freeze_panes == "D2" and sheet.column_dimensions["E"].width > 17
    (choices,) = sheet.data_validations.dataValidation
    assert (choices.formula1, str(choices.sqref)) == ('"yes,no"', "C2:C5")
    marked = [[run.text for run in sheet[cell].value if run.font.b] for cell in ("E2", "F2")]
    assert marked == [["2.5 "], ["25 "]] and sheet["E4"].value == "same"
    texts = [cell for column in "ABEF" for cell in sheet[column][1:] if cell.value]
    assert {(cell.data_type, cell.number_format) for cell in texts} == {("s", "@")}


def test_a_half_done_filtered_workbook_comes_back_with_its_ids(workbook):
    book = openpyxl.load_workbook(workbook, rich_text=True)
    book.active["C2"], book.active["C3"], book.active["C5"] = "No ", True, "yes"
    book.active.row_dimensions[2].hidden = True
    book.save(workbook)
    answers = read_answers(workbook)
    assert answers[["source", "target", "label", "random"]].values.tolist() == [
        ["007", "1/2", 0, False],
        ["=1+1", "b", 1, False],
        ["SEPT2", "_x0041_", 1, True],
    ]
    said = " ".join(summary(answers))
    assert "took back 1 accepted pair, and added 1" in said and "Another round is worth it" in said


def test_a_sorted_csv_gives_the_same_answers_and_a_repeat_counts_once(tmp_path):
    done = REVIEW.assign(label=["yes", "no", "yes", "yes"])
    write_review(done[::-1], tmp_path / "review.csv")
    answers = read_answers([tmp_path / "review.csv", done])
    assert answers.source.tolist() == REVIEW.source[::-1].tolist()
    assert "would probably change little" in summary(answers)[-1]


def test_a_csv_review_survives_a_spreadsheet(tmp_path):
    write_review(REVIEW.assign(target="Пила"), path := tmp_path / "review.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    opened = pd.read_csv(path, dtype=str).assign(label=["?", "yes", "", ""])
    opened.to_excel(tmp_path / "saved.xlsx", index=False)
    assert read_answers(tmp_path / "saved.xlsx").iloc[:, :3].values.tolist() == [
        ["=1+1", "Пила", 1]
    ]


def test_contradictions_are_refused_with_both_rows(tmp_path):
    (first := tmp_path / "a.csv").write_text("source,target,label\nx,y,yes\n")
    (second := tmp_path / "b.csv").write_text("source;target;label\nu;v;\ny;x;no\n")
    assert len(read_answers([first, second])) == 2
    with pytest.raises(PairlabError, match=r"a.csv, line 2 says yes.*b.csv, line 3 says no"):
        read_answers([first, second], ordered=False)


@pytest.mark.parametrize(
    ("review", "message"),
    [
        (REVIEW.assign(label="maybe"), "row 0: the label is 'maybe'"),
        (REVIEW.drop(columns="label"), "no column 'label'"),
        (REVIEW.assign(label="yes", source=""), "'source' is empty"),
    ],
)
def test_a_damaged_review_is_refused(review, message):
    with pytest.raises(PairlabError, match=message):
        read_answers(review)
