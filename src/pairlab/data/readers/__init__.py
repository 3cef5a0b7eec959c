"""One module a data set, with a ``read`` function. ``sources.toml`` says where its files are."""
