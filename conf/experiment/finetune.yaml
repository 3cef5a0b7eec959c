# @package _global_
name: finetune
hydra:
  sweeper:
    params:
      data: hyperlex_random,hyperlex_lexical,sick,texeval_food
      +recipe: tune_ratings,tune_pairs
      encoder: minilm,minilm_tuned
      method: best_role_bregman,best_role_euclidean,plain_bregman,plain_cosine,signals
      trainer.max_steps: 600,120
      seed: range(3)
exclude:
  # A step costs little on frozen vectors, so they get more, and validation picks among them.
  - {encoder: [minilm], trainer.max_steps: [120]}
  - {encoder: [minilm_tuned], trainer.max_steps: [600]}
  - {recipe: [tune_ratings], data: [sick, texeval_food, taxonomy, file]}
  - {recipe: [tune_pairs], data: [hyperlex_random, hyperlex_lexical]}
  - {method: [signals], seed: [1, 2, 3, 4]} # it draws no random numbers
  - {method: [signals], encoder: [minilm_tuned]}
smoke: [seed=0, data=taxonomy, +recipe=tune_pairs, method=best_role_bregman, encoder=hashing, head.expand=8, head.width=8, trainer.max_steps=2, loss.temperature=5.0]
report:
  title: Frozen and tuned encoders
  paper: best
  metrics: [spearman, hits_at_1, mrr, d_acc, labelled_auc, neg_rate]
  curve_seeds: 0
  tables:
    - _target_: pairlab.report.finetune.gains
    - _target_: pairlab.report.finetune.heads
  figures:
    metrics:
      metrics: [mrr, d_acc]
      hue: encoder
