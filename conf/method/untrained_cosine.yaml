# @package _global_
# The encoder alone, on the same features and validation as the recipe.
defaults:
  - /recipe/best
  - override /head: cosine
tune: {datamodule: {scale: [unit, standard]}}
