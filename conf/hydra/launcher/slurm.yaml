# One SLURM array task a run. A run that times out resumes from its checkpoint in the next sweep.
defaults: [submitit_slurm, _self_]
timeout_min: 120
cpus_per_task: 1
mem_gb: 8
gpus_per_node: null # 1 with trainer=gpu
array_parallelism: 64
