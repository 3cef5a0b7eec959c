"""From a query's shortlist of candidates to the chance that each is right."""
