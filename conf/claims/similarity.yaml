title: Structured ReLU networks for similarity learning
claims:
  S1:
    says: On a medium FashionMNIST class pair, the structured head beats the baseline
    paper: 93.86% against 93.67%
    judge:
      _target_: pairlab.papers.similarity.claims.fashion
      data: fashion_medium
      level: 0.9386
      lead: 0.0019
      tolerance: 0.01
    not_repeated: To save time, `robustness` repeats this comparison on the hard pair alone.
  S2:
    says: On a hard class pair too
    paper: 74.87% against 74.30%
    judge:
      _target_: pairlab.papers.similarity.claims.fashion
      data: fashion_hard
      level: 0.7487
      lead: 0.0057
      tolerance: 0.01
    repeat: {}
  S3:
    says: On synthetic data it is nearly perfect for every λ and m
    paper: about 99.9%
    judge:
      _target_: pairlab.papers.similarity.claims.near_perfect
      level: 0.999
      tolerance: 0.005
      cells: 20
    repeat: {cells: 1}
  S4:
    says: There the baseline worsens as λ or m grows
    paper: down to about 75%
    judge:
      _target_: pairlab.papers.similarity.claims.baseline_falls
      level: 0.75
      tolerance: 0.05
      cells: 20
    repeat: {cells: 2}
  S5:
    says: Excess risk is O(n^−(θ+1)r/(p+(θ+2)r)), up to logarithms
    paper: a slope of −0.4 or steeper at p = 2, r = 1, θ = 1
    judge:
      _target_: pairlab.papers.similarity.claims.rate
      tolerance: 0.05
      sizes: 6
    repeat: {sizes: 2}
  S6:
    says: sgn(1 − 2η) minimises the hinge risk and is symmetric; a bias only shifts it
    paper: theorem
    judge:
      _target_: pairlab.report.verdicts.identity
      checks: [true_metric, bias_shift]
      tolerance: 1.0e-6
  S7:
    says: With continuous labels it is constant, so labels must be finite
    paper: theorem
    judge:
      _target_: pairlab.report.verdicts.identity
      checks: [continuous_labels]
      tolerance: 1.0e-6
  S8:
    says: A point is nearest to itself only under conditions on P_x
    paper: theorem
    judge:
      _target_: pairlab.report.verdicts.identity
      checks: [self_distance]
      tolerance: 1.0e-6
