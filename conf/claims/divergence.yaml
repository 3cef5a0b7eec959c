title: Role-aware convex divergence heads (arXiv 2607.01762)
claims:
  D1:
    says: On HyperLex, roles raise direction accuracy
    paper: about 0.38 plain, about 0.90 role-aware
    judge: {_target_: pairlab.papers.divergence.claims.hyperlex_direction, plain: 0.38, role: 0.90, tolerance: 0.05}
    repeat: {scales: [unit]}
  D2:
    says: Role-aware beats plain in direction on all five text data sets
    paper: higher on each
    judge: {_target_: pairlab.papers.divergence.claims.roles_beat_plain}
    repeat: {data: [hyperlex_random], scales: [unit]}
  D3:
    says: No divergence is negative, while bilinear scores often are
    paper: none; often
    judge: {_target_: pairlab.papers.divergence.claims.never_negative, often: 0.1}
    repeat: {data: [hyperlex_random], scale: unit}
  D4:
    says: A shared projection falls back to about the plain head
    paper: about equal, both well below role-aware
    judge: {_target_: pairlab.papers.divergence.claims.shared_falls_back, tolerance: 0.05}
    repeat: {scales: [unit]}
  D5:
    says: A larger α raises direction accuracy, at a small cost in ranking
    paper: up; a little down
    judge: {_target_: pairlab.papers.divergence.claims.direction_weight, low: 0.0, high: 3.0, small_cost: 0.05}
    repeat: {data: [hyperlex_random]}
  D6:
    says: On OGBL-Citation2, symmetric or hyperbolic baselines rank better
    paper: higher MRR and Hits@K
    judge: {_target_: pairlab.papers.divergence.claims.citations}
  D7:
    says: D = 0 exactly when P_s x = P_t y
    paper: an identity
    judge: {_target_: pairlab.report.verdicts.identity, checks: [zero_set], tolerance: 1.0e-9}
  D8:
    says: For quadratic φ the gap depends on the two role differences, and vanishes when P_s = P_t
    paper: an identity
    judge: {_target_: pairlab.report.verdicts.identity, checks: [quadratic_gap], tolerance: 1.0e-9}
  D9:
    says: The Hessian shows local convexity; its trace and the gap explain a preferred direction
    paper: qualitative
    judge: {_target_: pairlab.papers.divergence.claims.diagnostics, share: 0.6}
    repeat: {data: [hyperlex_random], scale: unit}
