"""Wikipedia's featured articles (Rasiwasia et al., 2010): an image and a text, in ten classes."""

import numpy as np

from pairlab.common.files import open_binary, read_text
from pairlab.data.modalities import TwoModalities
from pairlab.data.readers.sources import SOURCES
from pairlab.data.splits import TEST, TRAIN

SOURCE = SOURCES["wikipedia"]


def read(official: bool = False) -> TwoModalities:
    """Bags of SIFT words and LDA topics. The test part is the ``official`` one, or of its size."""
    from scipy.io.matlab import MatReadError, loadmat

    with SOURCE.open() as (features, *lists):
        try:
            with open_binary(features) as file:
                arrays = loadmat(file)
        except MatReadError as error:
            raise ValueError(f"{features.name}: {error}") from error
        train, test = ([int(n.split()[2]) for n in read_text(p).splitlines()] for p in lists)
        if (len(train), len(test)) != (len(arrays["I_tr"]), len(arrays["I_te"])):
            raise ValueError("the lists and the features differ in their rows")
        images, texts = (np.concatenate([arrays[f"{m}_tr"], arrays[f"{m}_te"]]) for m in "IT")
    labels, parts = np.array(train + test), np.repeat([TRAIN, TEST], [len(train), len(test)])
    split = "the official one" if official else "redrawn by each seed, at the official size"
    return TwoModalities(
        x=images,
        y=texts,
        x_labels=labels,
        y_labels=labels,
        paired=True,
        hold_out="rows",
        test_share=len(test) / len(labels),
        folds=((parts, parts),) if official else (),
        note=f"x is the image and y the text. The test part is {split}.",
    )
