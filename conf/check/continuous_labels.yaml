_target_: pairlab.papers.similarity.checks.continuous_labels
