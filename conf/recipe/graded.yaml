# @package _global_
# The best recipe on HyperLex: ratings lead, and WordNet's pairs come first.
defaults:
  - override /encoder: mpnet_name_and_text
data:
  _target_: pairlab.data.readers.hyperlex_wordnet.read
  pairs: true
optimizer: {lr: 0.001} # at 0.004 the training collapses
datamodule:
  batch_size: 128
  negatives: 128
  hard: false
  graded: 512
  late_share: 0.25 # no worse on validation, and it makes a tuned encoder affordable
tuning:
  shared: {trainer: {max_steps: 100}, datamodule: {pretrain_steps: 80}} # candidates get a short run
task:
  monitor: spearman
  dropout: 0.2
  ranking: 0.02
  alpha: 0.2
