# @package _global_
# `judge_best` on the data of `mesh`. It has a table of its own because it takes much longer.
defaults: [mesh, /grid/judge_best, _self_]
name: mesh_best
report:
  title: Placing new terms in Medical Subject Headings, with a tuned encoder
