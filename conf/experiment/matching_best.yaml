# @package _global_
# `judge_best` on the data of `matching`. It has a table of its own because it takes much longer.
defaults: [matching, _self_]
name: matching_best
hydra:
  sweeper:
    params:
      data.split: published
      data: abt_buy,amazon_google,dblp_acm
      method: judge_best # its own file has its steps
      seed: range(3)
report:
  title: Matching two tables, with a tuned encoder
  note: >-
    The judge of `matching`, with a head whose encoder is tuned out of fold.
    Its trees weigh that head against the other signals. `f1_without_head` leaves it out.
  metrics: [f1, f1_without_head, precision, recall, table_f1, table_precision, table_recall]
  tables:
    - _target_: pairlab.report.matching.f1
      split: published
      title: F1 on the published test pairs
      published:
        Ditto: {abt_buy: 0.893, amazon_google: 0.756, dblp_acm: 0.990}
        R-SupCon: {abt_buy: 0.943, amazon_google: 0.793}
      notes:
        - >-
          Ditto is as quoted by Ge et al., CollaborER, Table 3. R-SupCon is from the abstract of
          Peeters and Bizer, arXiv:2202.02098. They judge a pair alone, as the row without competitors does.
  figures:
    metrics:
      metrics: [f1, f1_without_head]
