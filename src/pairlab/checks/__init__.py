"""Numerical checks of the papers' identities, run by the experiment ``checks``.

A check draws its cases from torch's seeded generator and returns ``error_max``, the worst
violation, and ``cases``, how many it tried.
"""
