_target_: pairlab.checks.similarity.self_distance
