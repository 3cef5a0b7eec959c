# @package _global_
name: recipe_ablation
hydra:
  sweeper:
    params:
      seed: range(3)
      +ablation: wordnet_full,wordnet_no_softmax,wordnet_no_hard_negatives,wordnet_linear_projections,wordnet_constant_rate,wordnet_no_definitions,hyperlex_full,hyperlex_no_wordnet_pairs,hyperlex_no_graded_loss,hyperlex_small_encoder,cora_full,cora_no_graph_features
variants:
  ablation:
    wordnet_full: data=wordnet_unseen +recipe=[best,hierarchy] loss.temperature=5.0
    wordnet_no_softmax: data=wordnet_unseen +recipe=[best,hierarchy] loss=ranking loss.margin=5.0
    wordnet_no_hard_negatives: ${.wordnet_full} datamodule.hard=false
    wordnet_linear_projections: ${.wordnet_full} head.expand=0
    wordnet_constant_rate: ${.wordnet_full} task.decay=false
    wordnet_no_definitions: ${.wordnet_full} data.definitions=false
    # A run this short needs the usual rate, and whole batches to its end.
    hyperlex_full: data=hyperlex_random +recipe=[best,graded] loss.temperature=5.0 optimizer.lr=0.002 datamodule.late_share=1.0
    hyperlex_no_wordnet_pairs: ${.hyperlex_full} data.pairs=false
    hyperlex_no_graded_loss: ${.hyperlex_full} datamodule.graded=0
    hyperlex_small_encoder: ${.hyperlex_full} encoder=name_and_text
    # Cora reads no encoder, but with this one an override of `encoder.*` suits the whole grid.
    cora_full: data=cora_ml +recipe=[best,graph] loss.temperature=5.0 encoder=name_and_text
    cora_no_graph_features: ${.cora_full} data.hops=0
head: {width: 256, expand: 1024}
# A small budget, so that two cores can finish it. Each `_full` row is lower for it.
trainer: {max_steps: 200}
datamodule: {batch_size: 128, negatives: 128, pretrain_steps: 165, round_steps: 200}
task: {val_queries: 200, val_candidates: 500}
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
