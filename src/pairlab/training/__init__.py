"""From a config to a trained Scorer."""
