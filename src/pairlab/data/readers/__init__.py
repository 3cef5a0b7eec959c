"""One module a data set. Each has a ``read`` function, and a ``Source`` if it needs files."""
