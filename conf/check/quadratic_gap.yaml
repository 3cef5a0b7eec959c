_target_: pairlab.papers.divergence.checks.quadratic_gap
