# @package _global_
defaults:
  - /recipe/matching
  - _self_
  - override /data: abt_buy
  - override /method: judge
name: matching
hydra:
  sweeper:
    params:
      data.split: published,records,matches_only
      data: abt_buy,amazon_google,dblp_acm
      method: judge,signals,tfidf
      seed: range(5)
trainer: {max_steps: 200} # of the head
pipeline:
  rounds: 120 # of the judge's boosted trees
  ablations: [competitors, spelling, codes, numbers, differences, encoder, head]
exclude:
  - {data.split: [matches_only], method: [signals, tfidf]}
  - {data.split: [matches_only], seed: [3, 4]}
smoke:
  - seed=0
  - data=abt_buy
  - data.split=records
  - method=judge
  - encoder=hashing
  - trainer.max_steps=2
  - pipeline.rounds=3
report:
  title: Matching two tables
  paper: best
  note: >-
    One recipe for all sets, chosen on the published training and validation pairs. The judge
    trains on the training pairs. Its threshold has the best F1 on the training and validation
    pairs, each scored by trees that saw no pair of its source, but is never below 0.5, which costs
    F1 on Amazon-Google. It uses the encoder and the head only where its check finds that they help. `published` is the split of
    Mudgal et al. (2018). `records` splits the same pairs, in the same shares, so that a test source
    is in no other part; the target of a non-match may be. `matches_only` also drops the pairs
    labelled 0, and has three seeds. The `table_` metrics compare the test sources, some of which have no match, with
    the whole second table, by the full list of true matches. `reported_precision` is `fit`'s
    estimate of `table_precision`, made without that list. `tfidf` reads all of a record's text;
    on a well-chosen field alone it may do better.
  metrics: [f1, precision, recall, table_f1, table_precision, table_recall, reported_precision]
  tables:
    - _target_: pairlab.report.matching.f1
      split: published
      title: F1 on the published test pairs
      published:
        DeepMatcher+: {abt_buy: 0.628, amazon_google: 0.707, dblp_acm: 0.985}
        Ditto: {abt_buy: 0.893, amazon_google: 0.756, dblp_acm: 0.990}
        R-SupCon: {abt_buy: 0.943, amazon_google: 0.793}
      notes:
        - >-
          DeepMatcher+ and Ditto are as quoted by Ge et al., CollaborER, Table 3. R-SupCon is from
          the abstract of Peeters and Bizer, arXiv:2202.02098. These systems judge a pair alone.
          Our competitor signals read both whole tables, without labels, so the second row is the
          fairer comparison; it still takes the rarity of words from the whole tables.
    - _target_: pairlab.report.matching.f1
      split: records
      title: F1 on a split by record
      notes: [Each seed draws another split.]
    - _target_: pairlab.report.matching.shortlist
      published:
        Sparkly, at 10: {abt_buy: 0.981, amazon_google: 0.968, dblp_acm: 0.998}
      notes:
        - >-
          Over all true matches. The 10 are the first by the mean of the untrained cosines,
          before the judge. Sparkly is from Paulsen et al., VLDB 2023, Table 2.
    - _target_: pairlab.report.matching.precision
      notes:
        - >-
          The sampling error is half the 95% interval of one run whose true precision is 0.95. With
          matches alone, nothing shows the judge two look-alikes that both lack a match, so the
          bound allows for them. Where it then supports no threshold, there is no row.
    - _target_: pairlab.report.matching.shares
      notes:
        - >-
          On the published split, with the shortlist unchanged. The 95% intervals cover the seeds
          only. Signals overlap, so the shares do not sum to the whole.
  figures:
    metrics:
      metrics: [f1, table_f1]
      by: method
      hue: split
      highlight: null
