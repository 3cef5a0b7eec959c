# submitit without a cluster. It starts every job at once, so narrow the grid.
defaults: [submitit_local, _self_]
timeout_min: 120
