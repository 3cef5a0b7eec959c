"""Homogeneous classifiers, trained far past the point where they fit."""
