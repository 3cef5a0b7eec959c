"""Splink, with comparisons and blocking rules written for each set. It needs the bench extra."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from pairlab.common.errors import PairlabError
from pairlab.io import Records


def predict(*tables: Records, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of rows that Splink's blocking finds in one table or two, and their probability."""
    try:
        import splink
    except ModuleNotFoundError as error:
        raise PairlabError("This baseline needs Splink: pip install 'pairlab[bench]'") from error

    comparisons, blocks, training = _settings(set(tables[0].cells))
    rules: Any = [splink.block_on(*block.split()) for block in blocks]
    kind: Any = "link_only" if len(tables) == 2 else "dedupe_only"
    settings = splink.SettingsCreator(
        kind, comparisons=comparisons, blocking_rules_to_generate_predictions=rules
    )
    database = splink.DuckDBAPI()
    frames = [
        database.register(_frame(records), dataset_display_name=name)
        for records, name in zip(tables, "ab", strict=False)
    ]
    linker = splink.Linker(frames, settings, log_level=logging.ERROR)
    sure: Any = [splink.block_on(*" ".join(training).split())]
    linker.training.estimate_probability_two_random_records_match(sure, recall=0.4)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=seed + 1)
    for block in training:
        linker.training.estimate_parameters_using_expectation_maximisation(
            splink.block_on(*block.split())
        )
    found = linker.inference.predict(threshold_match_probability=0.5).as_pandas_dataframe()
    pairs = found[["unique_id_l", "unique_id_r"]].to_numpy(np.int64)
    return pairs, found["match_probability"].to_numpy()


def _frame(records: Records) -> pd.DataFrame:
    return pd.DataFrame(records.cells).replace("", None).assign(unique_id=range(len(records)))


def _settings(columns: set[str]) -> tuple[list[Any], list[str], list[str]]:
    """The comparisons, the blocks in which to predict, and those in which to train."""
    import splink.comparison_library as library

    def exact(column: str) -> Any:
        return library.ExactMatch(column).configure(term_frequency_adjustments=True)

    if "soc_sec_id" in columns:  # FEBRL.
        codes = ["date_of_birth", "soc_sec_id", "postcode"]
        comparisons = [
            *map(library.NameComparison, ("given_name", "surname")),
            *(library.DamerauLevenshteinAtThresholds(code, [1, 2]) for code in codes),
            *(library.JaroWinklerAtThresholds(name, 0.9) for name in ("address_1", "suburb")),
            exact("street_number"),
        ]
        return comparisons, ["given_name", "surname", *codes], ["date_of_birth", "postcode"]
    if not {"first_name", "surname", "dob"} <= columns:
        raise PairlabError("Splink needs rules for each table, and there are none for this one")
    comparisons = [
        *map(library.NameComparison, ("first_name", "surname")),
        library.DateOfBirthComparison("dob", input_is_string=True),
    ]
    if "email" in columns:
        comparisons += [library.EmailComparison("email"), exact("city")]
        blocks = ["first_name", "surname", "dob", "email"]
    else:
        comparisons += [library.PostcodeComparison("postcode_fake")]
        comparisons += map(exact, ("birth_place", "occupation"))
        blocks = ["postcode_fake", "first_name surname", "first_name dob", "surname dob"]
        blocks += ["surname birth_place", "dob birth_place", "surname occupation"]
    return comparisons, blocks, ["first_name surname", "dob"]
