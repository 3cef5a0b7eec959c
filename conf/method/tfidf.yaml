# @package _global_
# For two tables: the cosine of the records' character TF-IDF, cut at its best held-out F1.
pipeline:
  _target_: pairlab.experiments.methods.run
  method: tfidf
