_target_: pairlab.checks.similarity.true_metric
