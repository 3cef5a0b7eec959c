"""Learned pair scores. Everywhere in the package, a lower score means more related."""
