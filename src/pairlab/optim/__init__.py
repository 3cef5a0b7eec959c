"""Optimisers that the papers call for."""
