_target_: pairlab.papers.similarity.checks.true_metric
