"""Files, errors, progress and messages, which every other package uses."""
