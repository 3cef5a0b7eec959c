# @package _global_
# The best recipe on HyperLex: ratings lead, and WordNet's pairs come first.
defaults:
  - override /encoder: mpnet_name_and_text
data:
  _target_: pairlab.data.readers.hyperlex_wordnet.read
  pairs: true
trainer: {max_steps: 1000}
datamodule: {hard: false, graded: 512, pretrain_steps: 830, round_steps: 1000}
task:
  monitor: spearman
  dropout: 0.2
  ranking: 0.02
  alpha: 0.2
