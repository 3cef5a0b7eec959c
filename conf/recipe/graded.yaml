# @package _global_
# The best recipe on HyperLex: ratings lead, and WordNet's pairs come first.
defaults:
  - override /encoder: mpnet_name_and_text
data:
  _target_: pairlab.data.readers.hyperlex_wordnet.read
  pairs: true
trainer: {max_steps: 400}
datamodule:
  {batch_size: 128, negatives: 128, hard: false, graded: 512, pretrain_steps: 330, round_steps: 400}
tuning:
  shared: {trainer: {max_steps: 100}, datamodule: {pretrain_steps: 80}} # candidates get a short run
task:
  monitor: spearman
  dropout: 0.2
  ranking: 0.02
  alpha: 0.2
