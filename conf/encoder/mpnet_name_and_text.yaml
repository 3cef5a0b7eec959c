# The larger model is eight times slower, so it reads the names only.
defaults: [name_and_text, _self_]
name_model: sentence-transformers/all-mpnet-base-v2
