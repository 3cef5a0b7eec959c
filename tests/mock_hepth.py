"""A small citation graph with abstracts, in the layout of SNAP's hep-th files."""

import gzip
import io
import tarfile

import numpy as np

# In the order of their dates, which is not that of the numbers.
PAPERS = [
    f"{month}{n:03}" for month in ("9201", "9912", "0001", "0212", "0301") for n in range(1, 7)
]
RECORD = r"""------
\\
Paper: hep-th/{id}
Date: Sat, 1 Jan 2000

Title: On strings
  and branes
Authors: A. Nobody
\\
  Paper {id} is on topic{topic}, with $a \\ b$
in two lines.
\\
"""


def write(root, edges=None, papers=PAPERS):
    """Fill ``root/hepth``, and return ``root``: a value for PAIRLAB_DATA."""
    (folder := root / "hepth").mkdir(parents=True, exist_ok=True)
    edges = edges or citations()
    lines = [f"# Nodes: 30 Edges: {len(edges)}"]
    lines += [f"{int(PAPERS[a])}\t{int(PAPERS[b])}" for a, b in edges]  # Leading zeros are lost.
    (folder / "cit-HepTh.txt.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    with tarfile.open(folder / "cit-HepTh-abstracts.tar.gz", "w:gz") as archive:
        for paper in [*papers, "9501001"]:  # The last is not in the graph.
            content = RECORD.format(id=paper, topic=paper[-1]).encode()
            member = tarfile.TarInfo(f"year/{paper}.abs")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return root


def citations():
    """Each paper cites four earlier ones. One cites itself, two each other, and one a later one."""
    rng = np.random.default_rng(0)
    cited = {(a, int(b)) for a in range(1, 30) for b in rng.permutation(a)[:4]}
    return sorted(cited | {(25, 25), (26, 27), (27, 26), (24, 29)})
