_target_: pairlab.data.synthetic.wave
dim: 2
train: 1000
val: 500
test: 1000
seed: ${seed}
