# See directed.yaml.
default: [joint_metric, cca]
heads:
  joint_metric: [head=joint_metric]
  cca: [head=cca]
  pls: [head=pls]
controls: {}
outside: [[optimizer=adam, optimizer.lr=0.01, datamodule.pad=true]]
overrides: [task=crossmodal, task.monitor=auc, datamodule.pad=false]
# Features may share a unit, as pixels do, or each have their own.
variants:
  - [datamodule.standardize=false]
  - [datamodule.standardize=true, datamodule.components=64]
max_fpr: ["task.max_fpr={max_fpr}", task.monitor=pauc]
steps: {passes: 10, least: 300, most: 2000, rounds: 12}
