_target_: pairlab.papers.divergence.checks.zero_set
