"""`make quick`: a small run of each paper, in one process so that torch is imported once."""

import sys
from pathlib import Path

from pairlab.cli import sweep
from pairlab.common.errors import PairlabError
from pairlab.common.files import conf_dir
from pairlab.encoders import SentenceEncoder
from pairlab.report.whole import write_report

FOLDER = Path("outputs/quick")


def text_encoder() -> list[str]:
    """The default model if it can be had, and otherwise the one that needs no download."""
    try:
        SentenceEncoder()(["thing"])
    except PairlabError as error:
        print(f"{str(error).splitlines()[0]}\nUsing encoder=hashing instead.", file=sys.stderr)
        return ["encoder=hashing"]
    return []


if __name__ == "__main__":
    for path in sorted((conf_dir() / "experiment").glob("quick_*.yaml")):
        print(f"Running {path.stem}", file=sys.stderr)
        extra = text_encoder() if path.stem == "quick_divergence" else []
        sweep.main([f"+experiment={path.stem}", f"out_dir={FOLDER}", *extra])
    print(f"\nThe report is {write_report(FOLDER)[-1]}")
