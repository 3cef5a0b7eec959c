"""A user's files as a data set of one task, and how to judge a scorer on it."""
