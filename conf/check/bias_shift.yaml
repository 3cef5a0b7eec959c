_target_: pairlab.checks.similarity.bias_shift
