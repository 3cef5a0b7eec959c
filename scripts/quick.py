"""`make quick`: a small run of each paper, then `place`, `match` and `dedupe` on made-up data.

It is all one process, because importing torch and Lightning takes longer than most of the steps.
"""

import csv
import shlex
import sys
from contextlib import chdir
from pathlib import Path

import mock_people
import mock_shops
import pandas as pd

from pairlab.cli.main import main
from pairlab.common.errors import PairlabError
from pairlab.common.files import conf_dir
from pairlab.data.readers import taxonomy
from pairlab.encoders import SentenceEncoder
from pairlab.report import write_report

FOLDER = Path("outputs/quick")
NEW_TERMS = ["sea eagle", "chihuahua", "stilton", "clavichord", "friendship"]


def text_encoder() -> str:
    """The default model if it can be had, and otherwise the one that needs no download."""
    try:
        SentenceEncoder()(["thing"])
    except PairlabError as error:
        print(f"{str(error).splitlines()[0]}\nUsing the encoder hashing instead.", file=sys.stderr)
        return "hashing"
    return "minilm"


def pairlab(command: str) -> None:
    """Show a command, and run it."""
    print(f"\n$ pairlab {command}", flush=True)
    main(shlex.split(command))


def papers(encoder: str) -> Path:
    """Run the experiments `quick_*`, and return their report."""
    for path in sorted((conf_dir() / "experiment").glob("quick_*.yaml")):
        reads_text = path.stem == "quick_divergence"
        extra = " encoder=hashing" if reads_text and encoder == "hashing" else ""
        pairlab(f"run +experiment={path.stem} out_dir={FOLDER}{extra}")
    return write_report(FOLDER)[-1]


def place(encoder: str) -> None:
    """Place a few new terms in the built-in, model-written taxonomy."""
    with Path("taxonomy.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("child", "parent"), *taxonomy.edges()])
    Path("new.txt").write_text("\n".join(NEW_TERMS) + "\n")
    pairlab(f"fit taxonomy.csv --out things --encoder {encoder} --steps 20 --force")
    pairlab("place things new.txt --precision 0.9")


def match() -> None:
    """Match two generated product lists, with no known pairs."""
    mock_shops.write(Path())
    tables = "shop.csv supplier.csv --columns name=title"
    pairlab(f"fit {tables} --out products --force")
    pairlab("match products --one-to-one --out found.csv")
    print(*Path("found.csv").read_text().splitlines()[:5], "...", sep="\n")


def dedupe() -> None:
    """Find the duplicates in a generated list of people, and show the first groups."""
    mock_people.write(Path())
    pairlab("dedupe people.csv --out groups.csv")
    groups = pd.read_csv("groups.csv").sort_values("group", kind="stable")
    print(groups[groups.duplicated("group", keep=False)][:5].to_csv(index=False), "...", sep="")


if __name__ == "__main__":
    encoder = text_encoder()
    report = papers(encoder)
    with chdir(FOLDER):
        place(encoder)
        match()
        dedupe()
    print(f"\nThe papers' report is {report}. The files and models above are beside it.")
