# @package _global_
# `judge_best` on the data of `texeval`. It has a table of its own because it wants a GPU.
defaults: [texeval, /grid/judge_best, _self_]
name: texeval_best
report:
  title: Placing new terms in SemEval-2016's taxonomies, with a larger encoder
