title: Structured ReLU networks for similarity learning
caveat: The class pairs and the generators of synthetic data are our choice.
claims:
  S1:
    says: On a medium FashionMNIST class pair, the structured head beats the baseline
    paper: 93.86% against 93.67%
    headline: Medium FashionMNIST pair, balanced accuracy against the baseline's
    judge:
      _target_: pairlab.papers.similarity.claims.fashion
      data: fashion_medium
      level: 0.9386
      lead: 0.0019
      tolerance: 0.01
    stress: &threshold In the stress test the baseline may also take a threshold tuned on validation data.
  S2:
    says: On a hard class pair too
    paper: 74.87% against 74.30%
    headline: Hard pair
    judge:
      _target_: pairlab.papers.similarity.claims.fashion
      data: fashion_hard
      level: 0.7487
      lead: 0.0057
      tolerance: 0.01
    stress: *threshold
  S3:
    says: On synthetic data it is nearly perfect for every λ and m
    paper: about 99.9%
    headline: Synthetic data, agreement with the true metric in the worst setting
    judge:
      _target_: pairlab.papers.similarity.claims.near_perfect
      level: 0.999
      tolerance: 0.005
      cells: 20
    stress: The stress test adds narrower uncertain regions, which are the hard ones for the baseline.
  S4:
    says: There the baseline worsens as λ or m grows
    paper: down to about 75%
    headline: The baseline at λ = 0.8, from the narrowest uncertain region to the widest
    judge:
      _target_: pairlab.papers.similarity.claims.baseline_falls
      level: 0.75
      tolerance: 0.05
      widths: [0.01, 0.03, 0.1, 0.3, 1.0]
      masses: [0.2, 0.8]
    stress: In the stress test the baseline gets three times the steps at λ = 0.8, and may start from larger weights.
  S5:
    says: Excess risk is O(n^−(θ+1)r/(p+(θ+2)r)), up to logarithms
    paper: a slope of −0.4 or steeper at p = 2, r = 1, θ = 1
    headline: Slope of log excess risk against log n
    theorem: true
    judge:
      _target_: pairlab.papers.similarity.claims.rate
      tolerance: 0.05
      sizes: 6
  S6:
    says: sgn(1 − 2η) minimises the hinge risk and is symmetric; a bias only shifts it
    paper: a theorem
    theorem: true
    judge:
      _target_: pairlab.report.verdicts.identity
      checks: [true_metric, bias_shift]
      tolerance: 1.0e-6
  S7:
    says: With continuous labels it is constant, so labels must be finite
    paper: a theorem
    theorem: true
    judge:
      _target_: pairlab.report.verdicts.identity
      checks: [continuous_labels]
      tolerance: 1.0e-6
  S8:
    says: A point is nearest to itself only under conditions on P_x
    paper: a theorem
    theorem: true
    judge:
      _target_: pairlab.report.verdicts.identity
      checks: [self_distance]
      tolerance: 1.0e-6
