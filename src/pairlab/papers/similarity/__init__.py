"""Structured ReLU similarity networks (Zhou, Wang and Zhou, arXiv 2405.06415)."""
