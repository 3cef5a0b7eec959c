_target_: pairlab.papers.similarity.checks.bias_shift
