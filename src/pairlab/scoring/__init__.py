"""The Scorer, and what is computed from its scores: ranks, the top k and probabilities."""
