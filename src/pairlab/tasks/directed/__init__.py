"""Ordered pairs: which target belongs to a source, and in which direction?"""
