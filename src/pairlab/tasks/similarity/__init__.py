"""Unordered pairs: do two items share a label?"""
