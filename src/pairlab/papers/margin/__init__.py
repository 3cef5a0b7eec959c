"""Margins of homogeneous networks (Lyu and Li, arXiv 1906.05890)."""
