"""Place new terms in a taxonomy."""
