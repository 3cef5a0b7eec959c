# Offline runs need no login. Upload them with `wandb sync`, or set logger.offline=false.
_target_: pytorch_lightning.loggers.WandbLogger
project: pairlab
group: ${name}
offline: true
