# @package _global_
# `judge_best` on the data of `texeval`. It has a table of its own because it takes much longer.
defaults: [texeval, /grid/judge_best, _self_]
name: texeval_best
hydra:
  sweeper:
    params:
      seed: range(3)
      data: texeval_environment,texeval_science,texeval_food
      method: judge_best # its own file has its steps
# `judge_best` needs a pretrained model, so tests/finetune runs it with a tiny one instead.
smoke: [seed=0, data=texeval_environment, method=placing_cosine, encoder=hashing, encoder.dim=32]
report:
  title: Placing new terms in SemEval-2016's taxonomies, with a tuned encoder
