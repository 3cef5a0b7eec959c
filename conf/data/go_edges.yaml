# @package _global_
data:
  _target_: pairlab.data.readers.go.read
  split: edges
  path: null # any OBO file
  relations: [is_a] # or [is_a, part_of]
  definitions: false
trainer:
  max_steps: 600 # about one pass over the pairs of WordNet or GO
datamodule:
  round_steps: 150
