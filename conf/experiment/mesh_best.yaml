# @package _global_
# `judge_best` on the data of `mesh`. It has a table of its own because it takes much longer.
defaults: [mesh, /grid/judge_best, _self_]
name: mesh_best
hydra:
  sweeper:
    params:
      seed: range(3)
      data: mesh
      method: judge_best # its own file has its steps
report:
  title: Placing new terms in Medical Subject Headings, with a tuned encoder
