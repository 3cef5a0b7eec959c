_target_: pairlab.data.synthetic.clusters
uncertain: 0.4 # λ
classes: 5 # m
dim: 10
spread: 1.0 # the uncertain region's radius; a cluster's is 1
train: 4000
val: 200
test: 1000
seed: ${seed}
