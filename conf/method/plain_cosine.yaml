# @package _global_
# With a tuned encoder, this is sentence-transformers' MultipleNegativesRankingLoss at its scale 20.
defaults:
  - /recipe/best
  - override /head: cosine
datamodule: {scale: unit}
loss: {temperature: 0.05}
tune: {loss: {temperature: [0.02, 0.05]}}
