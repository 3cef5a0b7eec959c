# @package _global_
name: quick_divergence
hydra:
  sweeper:
    params:
      seed: 0
      head: cosine,bilinear,bregman,role_bregman,generality
trainer:
  max_steps: 150
smoke: [seed=0, head=role_bregman, encoder=hashing, trainer.max_steps=4]
report:
  title: "Quick look: directed heads on the built-in taxonomy"
  paper: divergence
  note: Untuned, and one seed only.
