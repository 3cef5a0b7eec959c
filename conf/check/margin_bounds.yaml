_target_: pairlab.checks.margin.margin_bounds
