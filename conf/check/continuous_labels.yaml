_target_: pairlab.checks.similarity.continuous_labels
