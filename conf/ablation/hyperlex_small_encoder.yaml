# @package _global_
defaults: [hyperlex_full, _self_]
encoder: {name_model: sentence-transformers/all-MiniLM-L6-v2}
