"""Untrained evidence for a pair, from the items and the training pairs."""
