# A running Ray cluster. Every node needs pairlab, and the same out_dir and PAIRLAB_CACHE.
defaults: [ray, _self_]
ray:
  init:
    address: auto
  remote:
    num_cpus: 1
    num_gpus: 0 # 1 with trainer=gpu
