# See directed.yaml.
default: [joint_metric, cca]
all: {task: crossmodal, loss: auc, optimizer: proximal, task.monitor: auc, datamodule.pad: false}
heads: {joint_metric: {}, cca: {}, pls: {}}
controls: {}
outside: [{optimizer: adam, optimizer.lr: 0.01, datamodule.pad: true}]
# Features may share a unit, as pixels do, or each have their own.
variants:
  - {datamodule.standardize: false}
  - {datamodule.standardize: true, datamodule.components: 64}
max_fpr:
  task.monitor: pauc
  task.max_fpr: ${max_fpr}
steps: {passes: 10, least: 300, most: 2000, rounds: 12}
