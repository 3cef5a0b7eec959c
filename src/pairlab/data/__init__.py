"""Finding, reading and splitting data sets, and serving them to Lightning."""
