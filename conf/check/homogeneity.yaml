_target_: pairlab.papers.margin.checks.homogeneity
