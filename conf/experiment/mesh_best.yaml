# @package _global_
# `judge_best` on the data of `mesh`. It has a table of its own because it wants a GPU.
defaults: [mesh, /grid/judge_best, _self_]
name: mesh_best
report:
  title: Placing new terms in Medical Subject Headings, with a larger encoder
