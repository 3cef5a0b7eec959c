"""What is held out of training. Every splitter is built from these.

There are two policies, since published numbers rest on each. The papers' data sets hold out given
shares: :func:`hold_out_shares`, and :func:`hold_out_strata` for labelled rows. A user's data holds
out about 15% for each part, around what its file already assigns: :func:`complete_splits`.
"""

import numpy as np

UNUSED, TRAIN, VAL, TEST = -1, 0, 1, 2
SPLITS = ("train", "val", "test")
CLASS = 10  # A label with this many rows is a class. A smaller one is, say, a person.
LEAVES = 30  # Fewer leaves than this would make a test of a handful of them.


def leaf_edges(pairs: np.ndarray) -> np.ndarray:
    """Which of the child → parent ``pairs`` start at a term that is nobody's parent."""
    return ~np.isin(pairs[:, 0], pairs[:, 1])


def labels_are_small(rows_per_label: np.ndarray) -> bool:
    """Whether labels are like people, to be held out whole, rather than classes."""
    return bool(np.median(rows_per_label) < CLASS)


def latest_occurrences(pairs: np.ndarray, splits: np.ndarray) -> np.ndarray:
    """For each of ``pairs`` ``(n, 2)``, the row that stands for it: its first in the latest split.

    A pair that is tested must not be trained on, so the later split keeps a shared pair.
    """
    order = np.lexsort((-splits, pairs[:, 1], pairs[:, 0]))
    is_new = np.ones(len(order), bool)
    is_new[1:] = (pairs[order[1:]] != pairs[order[:-1]]).any(1)
    standing = np.empty(len(order), int)
    standing[order] = order[is_new][np.cumsum(is_new) - 1]
    return standing


def hold_out_shares(groups: np.ndarray, shares: tuple[float, float], seed: int) -> np.ndarray:
    """The split of each row. ``shares`` of the groups go to validation and to the test."""
    order = np.random.default_rng(seed).permutation(np.unique(groups))
    val, test = (max(1, round(share * len(order))) for share in shares)
    splits = np.full(len(groups), TRAIN)
    splits[np.isin(groups, order[:test])] = TEST
    splits[np.isin(groups, order[test : test + val])] = VAL
    return splits


def hold_out_strata(
    given: np.ndarray, groups: np.ndarray, strata: np.ndarray, draws: list[tuple[int, float, int]]
) -> np.ndarray:
    """``given``, after each draw (part, share, seed) took that share of every stratum's groups.

    ``groups`` has an entry for each row, and ``strata`` one for each group.
    """
    splits = given.copy()
    totals = np.bincount(strata[np.unique(groups[splits == TRAIN])], minlength=strata.max() + 1)
    for part, share, seed in draws:
        free = np.setdiff1d(groups, groups[splits != TRAIN])
        free = np.random.default_rng([part, seed]).permutation(free)
        for stratum, total in enumerate(totals):
            members = free[strata[free] == stratum][:-1]  # One always stays to train.
            count = max(round(share * total), 2 if total >= 6 else 1)
            splits[np.isin(groups, members[:count])] = part
    return splits


def held_out_sizes(total: int, least: int = 1) -> tuple[int, int]:
    """How many of a user's groups go to validation and to the test: 15%, up to 1,000 and 2,000."""
    share = max(least, round(0.15 * total))
    return min(share, 1000), min(share, 2000)


def complete_splits(
    given: np.ndarray | None, groups: np.ndarray, seed: int, least: int = 1
) -> np.ndarray:
    """The split of each row. A part that ``given`` lacks is drawn from training, by group."""
    splits = np.full(len(groups), TRAIN) if given is None else given.copy()
    order = np.random.default_rng(seed).permutation(np.unique(groups[splits == TRAIN]))
    for part, size in zip((VAL, TEST), held_out_sizes(len(order), least), strict=True):
        if not (splits == part).any():
            splits[np.isin(groups, order[:size]) & (splits == TRAIN)] = part
            order = order[size:]
    return splits


def split_pairs(
    pairs: np.ndarray, related: np.ndarray, given: np.ndarray | None, seed: int
) -> tuple[np.ndarray, bool]:
    """The split of each of a user's distinct pairs, and whether held-out sources are unseen.

    They are where enough pairs start at a leaf, as in a taxonomy. Otherwise pairs are held out.
    """
    leaves = related.copy()
    leaves[related] = leaf_edges(pairs[related])
    many = 3 * leaves.sum() >= related.sum() and len(np.unique(pairs[leaves, 0])) >= LEAVES
    unseen = bool(given is None and many)
    splits = np.full(len(pairs), TRAIN) if given is None else given.copy()
    # A pair and its reverse stay together, or the test would be half known.
    groups = pairs[:, 0] if unseen else pairs.min(1) * (pairs.max() + 1) + pairs.max(1)
    for rows in (leaves if unseen else related, ~related):
        splits[rows] = complete_splits(splits[rows], groups[rows], seed)
    return splits, unseen
