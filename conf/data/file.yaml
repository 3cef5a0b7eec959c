# Whatever `pairlab fit` reads. Two tables are a list: 'data.path=[a.csv,b.csv]'.
_target_: pairlab.fitting.files.read
path: ???
datamodule: ${datamodule._target_} # tells which kind of table is wanted
encoder: ${encoder}
# The options of `fit`.
vectors: null
source: null
target: null
label: null
header: null
text: null
features: null
positive: null
charset: null
items: null
separator: null
hierarchy: true
seed: 0 # of the split, which the runs' own seeds leave alone
