_target_: pairlab.papers.margin.checks.margin_bounds
