# @package _global_
defaults: [/grid/placing_methods, _self_]
name: texeval
hydra:
  sweeper:
    params:
      seed: range(5)
      data: texeval_environment,texeval_science,texeval_food
      method: judge,placing_head,signals,placing_cosine # last, so that the first two share a head
pipeline:
  steps: null # as `fit` chooses, by the size of the data
  ablated_seeds: 5
smoke: [seed=0, data=texeval_environment, encoder=hashing, encoder.dim=32, pipeline.steps=2, pipeline.ablated_seeds=0]
report:
  title: Placing new terms in SemEval-2016's taxonomies
  published:
    - {data: texeval_environment, system: BoxTaxo, hits_at_1: 0.381, mrr: 0.471, wu_palmer: 0.754, source: "Jiang et al., WWW 2023, Table 1; this split"}
    - {data: texeval_environment, system: STEAM, hits_at_1: 0.361, mrr: 0.469, wu_palmer: 0.696, source: "as quoted there; its own split"}
    - {data: texeval_science, system: BoxTaxo, hits_at_1: 0.318, mrr: 0.453, wu_palmer: 0.647, source: "Jiang et al., WWW 2023, Table 1; this split"}
    - {data: texeval_science, system: STEAM, hits_at_1: 0.365, mrr: 0.483, wu_palmer: 0.682, source: "as quoted there; its own split"}
