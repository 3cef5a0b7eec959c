_target_: pairlab.heads.Cosine
