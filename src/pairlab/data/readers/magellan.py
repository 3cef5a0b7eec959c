"""Abt-Buy, Amazon-Google and DBLP-ACM (Köpcke et al., 2010), as split by Mudgal et al. (2018)."""

from pathlib import Path

import numpy as np

from pairlab.common.errors import PairlabError
from pairlab.data.readers.download import Download
from pairlab.data.readers.sources import Source
from pairlab.data.two_tables import TwoTables, pair_fields
from pairlab.io import Matches, read_record_pairs, read_records

SPLITS = ("published", "records", "matches_only")
HOST = "https://raw.githubusercontent.com"
MATCHES = "ArjitJ/DIAL/ee591b764ce6b0bec0ba98cc2060af4547250d4a/data/{}_exp"
FOLDERS = {
    "abt_buy": (
        "brunnurs/entity-matching-transformer/f1cdf6e21a74cf28de296490fd558583dfae0306"
        "/data/abt_buy/deep_matcher"
    ),
    "amazon_google": (
        "windofshadow/GraphER/16ad1630fb7c768357a248069b23580a1d4cc237/Structured/Amazon-Google"
    ),
    "dblp_acm": (
        "ZJU-DAILY/CollaborEM/618f6f4773dee86d824045478e4ddc4ea15da886"
        "/data/ER-Magellan/Structured/DBLP-ACM"
    ),
}
CHECKSUMS = {
    "abt_buy": {
        "tableA.csv": "20b79995258c4ef80bb96b731762a6fe869650cc42dcb2c58994bda91b0d81aa",
        "tableB.csv": "e6ebe54c98fd69c5ad4b8364dde53c323ae872c49cf3c2ad5f7b9acd246e1eb6",
        "train.csv": "efa7ee36e35915aa2e5c8218bb90a94ff11a6cc7a9c4a45cefff1bfc16d64061",
        "valid.csv": "25ac7b6035327c82a9e45c93e02e24dd2fffe7afff779ae9381e5c32f727c3c0",
        "test.csv": "fd815442d37368cecc4cd3b5a0af33930ce5b7b353b222b810d8079211e81d9a",
        "matches.csv": "28709efe75a781064107742787a6a8389c4c152bb13c02a0db44d0ef0c0da3c8",
    },
    "amazon_google": {
        "tableA.csv": "55dac290c6dce81ba2039e04c88d8e4092807f87f4c08283fc38b365f7aa591a",
        "tableB.csv": "a681364ffd1060790b85e6c17368750726ea78bb3872937d3d08fa40982a3c07",
        "train.csv": "cdc5e88d714e77febc26a81a61c3295a0000baa51d6debf93043f0cbd5193b9f",
        "valid.csv": "4999067ea47fa2ae03e0c4a68fee60cf68728943208fcde46415cb895844dd22",
        "test.csv": "09e376c0c5391bd4a6c6d8efde148c994441b6043ef6b7f9eab2a8772a6fb362",
        "matches.csv": "32c571016b1332d53285fa6d9799b2a832aa682a7ddc922bf8cb0327a0e8e1ed",
    },
    "dblp_acm": {
        "tableA.csv": "a83dfac196a4e263f3adac7aaf095c7198254a98fcaed0ec68d59130c74c43a7",
        "tableB.csv": "bd103ffdccdff4d8b9d04c18d90d04110b70b6fc87dec83c4e52e9616c58431a",
        "train.csv": "ad94b36b178bbf76023d3cee689565fbda1fe01b19d9a3926a51db382f45f0a5",
        "valid.csv": "862f848ed3f3f005ae6c8997ecf571984bd575f6bbd319fc1a2170830a91132b",
        "test.csv": "e49adc4590d24c18b1a9bbd96011d9c745e10432e10e93e050d856a206fac394",
        "matches.csv": "02ae1e21e6d58db30a4d979517cb95794a387a882ccd87764bc3e2e3de7d25f8",
    },
}


def _downloads(name: str) -> list[Download]:
    downloads = []
    for file, checksum in CHECKSUMS[name].items():
        folder = MATCHES.format(name) if file == "matches.csv" else FOLDERS[name]
        downloads.append(Download(f"{HOST}/{folder}/{file}", checksum, into=name))
    return downloads


SOURCE = Source(
    "magellan",
    terms="none stated",
    files=tuple(f"{name}/{file}" for name, files in CHECKSUMS.items() for file in files),
    downloads=tuple(download for name in CHECKSUMS for download in _downloads(name)),
)


def read(name: str, split: str = "published") -> TwoTables:
    """One set. ``split="records"`` splits its pairs again, in the same shares, by source.

    ``matches_only`` does so too, and drops the pairs labelled 0, as most users' files would.
    """
    if name not in CHECKSUMS:
        raise PairlabError(f"There is no Magellan set '{name}'; choose from {', '.join(CHECKSUMS)}")
    if split not in SPLITS:
        raise PairlabError(f"split is '{split}'; choose from {', '.join(SPLITS)}")
    with SOURCE.open() as paths:
        first, second, *files, everything = (path for path in paths if path.parent.name == name)
        sources, targets = read_records(first), read_records(second)
        pairs = [read_record_pairs(path, sources, targets) for path in files]
        labels = np.concatenate([_labels(path) for path in files])
        truth = read_record_pairs(everything, sources, targets)
    parts = np.repeat([0, 1, 2], [len(part) for part in pairs])
    known = Matches(name, np.concatenate(pairs), labels, parts)
    return TwoTables(
        sources=sources,
        targets=targets,
        fields=pair_fields(sources, targets),
        known=known[labels == 1] if split == "matches_only" else known,
        hold_out="pairs" if split == "published" else "records",
        val_share=0.2,
        truth=truth,
    )


def _labels(path: Path) -> np.ndarray:
    return np.loadtxt(path, int, delimiter=",", skiprows=1, usecols=2, ndmin=1)
