# @package _global_
name: recipe_ablation
hydra:
  sweeper:
    params:
      seed: range(3)
      +ablation: wordnet_full,wordnet_no_softmax,wordnet_no_hard_negatives,wordnet_linear_projections,wordnet_constant_rate,wordnet_no_definitions,hyperlex_full,hyperlex_no_wordnet_pairs,hyperlex_no_graded_loss,hyperlex_small_encoder,cora_full,cora_no_graph_features
# A small budget, so that two cores can finish it. Each `_full` row is lower for it.
trainer: {max_steps: 200}
datamodule: {batch_size: 128, negatives: 128, pretrain_steps: 165, round_steps: 200}
task: {val_queries: 200, val_candidates: 500}
tune:
  loss: {temperature: null}
smoke: [seed=0, "+ablation=cora_full,cora_no_graph_features", head.expand=8, trainer.max_steps=2]
report:
  title: What each part of the best recipe adds
  paper: best
  note: >-
    `role_bregman`, untuned, on a small budget: 200 steps of 128 pairs. Each row leaves one part
    out of its data set's `_full` row. The HyperLex rows use WordNet.
  split: null
  metrics: [mrr, spearman, d_acc]
  curve_seeds: 0
  figures:
    metrics: null
    parts:
      _target_: pairlab.papers.divergence.figures.recipe_parts
