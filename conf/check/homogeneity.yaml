_target_: pairlab.checks.margin.homogeneity
