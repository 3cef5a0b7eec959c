_target_: pairlab.papers.similarity.checks.self_distance
