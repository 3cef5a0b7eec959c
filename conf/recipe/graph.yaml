# @package _global_
# The best recipe on a small citation graph.
data: {dim: 256, hops: 2}
datamodule: {hard: false}
optimizer: {lr: 0.001}
task: {alpha: 1.0, val_candidates: 1000}
