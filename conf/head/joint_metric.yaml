_target_: pairlab.heads.joint_metric.JointMetric
epsilon: 0.1
