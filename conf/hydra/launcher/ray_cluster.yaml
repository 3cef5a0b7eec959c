# A running Ray cluster. Every node needs pairlab, and the same out_dir and PAIRLAB_CACHE.
defaults: [ray, _self_]
ray:
  init:
    address: auto
    object_store_memory: null # or the launcher sets it, which Ray refuses for a running cluster
  remote:
    num_cpus: 1
    max_calls: 0 # keep a worker, with its imports and data, for the next job; also on a GPU
    num_gpus: 0 # 1 with trainer=gpu
