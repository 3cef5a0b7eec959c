"""``fit`` and ``compare``: a user's files → a data set → training → a model."""
