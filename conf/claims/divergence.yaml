title: Role-aware convex divergence heads (arXiv 2607.01762)
caveat: >-
  Features are frozen MiniLM vectors, and SNLI is trained on a 5% sample. The citation graph hep-th
  stands in for OGBL-Citation2, which was not run.
claims:
  D1:
    says: On HyperLex, roles raise direction accuracy
    paper: about 0.38 plain, about 0.90 role-aware
    headline: Direction accuracy on HyperLex
    judge: {_target_: pairlab.papers.divergence.claims.hyperlex_direction, plain: 0.38, role: 0.90, tolerance: 0.05}
    stress: &direction >-
      In the stress test every head is tuned and selected for direction, and the control
      `generality`, which gives each item one number, joins the plain head.
  D2:
    says: Role-aware beats plain in direction on all five text data sets
    paper: higher on each
    headline: Direction accuracy on five text data sets
    judge: {_target_: pairlab.papers.divergence.claims.roles_beat_plain}
    stress: *direction
  D3:
    says: No divergence is negative, while bilinear scores often are
    paper: none; often
    headline: Negative divergences; negative bilinear scores
    judge: {_target_: pairlab.papers.divergence.claims.never_negative, often: 0.1}
    stress: The stress test adds the models that are selected for direction.
  D4:
    says: A shared projection falls back to about the plain head
    paper: about equal to plain, well below role-aware
    headline: Direction accuracy on HyperLex with one projection
    judge: {_target_: pairlab.papers.divergence.claims.shared_falls_back, tolerance: 0.05}
    stress: &selected In the stress test every model is tuned and selected for direction.
  D5:
    says: A larger α raises direction accuracy, at a small cost in ranking
    paper: up; a little down
    headline: From α = 0 to 3, direction accuracy; ranking accuracy
    judge: {_target_: pairlab.papers.divergence.claims.direction_weight, low: 0.0, high: 3.0, small_cost: 0.05}
    stress: *selected
  D6:
    says: On OGBL-Citation2, symmetric or hyperbolic baselines rank better
    paper: higher MRR and Hits@K
    headline: MRR on citations, the best symmetric baseline against role-aware
    judge: {_target_: pairlab.papers.divergence.claims.citations}
  D7:
    says: D = 0 exactly when P_s x = P_t y
    paper: an identity
    theorem: true
    judge: {_target_: pairlab.report.verdicts.identity, checks: [zero_set], tolerance: 1.0e-9}
  D8:
    says: For quadratic φ the gap depends on the two role differences, and vanishes when P_s = P_t
    paper: an identity
    theorem: true
    judge: {_target_: pairlab.report.verdicts.identity, checks: [quadratic_gap], tolerance: 1.0e-9}
  D9:
    says: The Hessian shows local convexity; its trace and the gap explain a preferred direction
    paper: qualitative
    judge: {_target_: pairlab.papers.divergence.claims.diagnostics, share: 0.6}
    stress: *selected
