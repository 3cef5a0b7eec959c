_target_: pairlab.checks.divergence.quadratic_gap
