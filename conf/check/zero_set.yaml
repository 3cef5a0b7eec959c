_target_: pairlab.checks.divergence.zero_set
