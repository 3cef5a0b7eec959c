"""The left and right halves of scikit-learn's 8 × 8 digits, as two modalities."""

from pairlab.data.modalities import TwoModalities


def read() -> TwoModalities:
    """1,797 images. Two halves match when they show the same digit."""
    from sklearn.datasets import load_digits

    digits = load_digits()
    left, right = digits.images[:, :, :4], digits.images[:, :, 4:]
    return TwoModalities(
        x=left.reshape(-1, 32),
        y=right.reshape(-1, 32),
        x_labels=digits.target,
        y_labels=digits.target,
        paired=True,
        hold_out="rows",
        note="A toy: x is the left half of a digit, and y the right half.",
    )
