# @package _global_
data:
  _target_: pairlab.data.readers.wordnet.read
  split: edges
  definitions: true
trainer:
  max_steps: 600 # about one pass over the pairs of WordNet or GO
datamodule:
  round_steps: 150
