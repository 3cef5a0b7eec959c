title: Margins of homogeneous networks (Lyu and Li)
claims:
  M1:
    says: q(cθ) = c^L q(θ), so ⟨θ, h⟩ = L·q for every Clarke subgradient h, and γ̄ ignores the scale of θ
    paper: an identity
    judge: {_target_: pairlab.report.verdicts.identity, checks: [homogeneity], tolerance: 1.0e-10}
  M2:
    says: γ̄ − log n / ‖θ‖^L ≤ γ̃ ≤ γ̄
    paper: an inequality
    judge: {_target_: pairlab.report.verdicts.identity, checks: [margin_bounds], tolerance: 1.0e-12}
  M3:
    says: Under gradient flow γ̃ never falls once 𝓛 < 1 (𝓛 < ln 2 for the logistic loss)
    paper: a theorem
    judge: {_target_: pairlab.papers.margin.claims.monotone, at_kinks: 1.0e-3}
    not_repeated: Three times its step is unstable, and so no gradient flow.
  M4:
    says: 𝓛 ~ 1/(t (log t)^(2−2/L)) and ‖θ‖ ~ (log t)^(1/L)
    paper: a theorem, as t → ∞
    judge: {_target_: pairlab.papers.margin.claims.rates, relative: 0.25, absolute: 0.05}
    not_repeated: Three times its step is unstable. `margin_kkt` has 1.8 times the step and 4 to 16 times the budget.
  M5:
    says: θ's direction approaches a KKT point of the max-margin problem; for L = 1, the hard-margin SVM
    paper: a theorem, as t → ∞
    judge: {_target_: pairlab.papers.margin.claims.kkt, svm_ratio: 0.99, residual: 0.1}
    not_repeated: It is about a limit. The figure of `margin_kkt` shows the residual at every budget.
  M6:
    says: A step of α / (previous loss) grows the margin much faster than a constant one
    paper: 1.2e-3 against 1.8e-4 (6.7×), MNIST CNN
    judge: {_target_: pairlab.papers.margin.claims.schedule, factor: 2.0}
    repeat: {settings: [fashion_binary/leaky_net], mnist: false}
  M7:
    says: Training longer improves L2 robustness
    paper: no figure at hand
    judge: {_target_: pairlab.papers.margin.claims.robustness}
    repeat: {settings: [fashion_binary/leaky_net], mnist: false}
