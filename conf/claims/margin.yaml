title: Margins of homogeneous networks (Lyu and Li)
caveat: >-
  The paper's CNN is trained on a small subset of MNIST, for far fewer epochs than in the paper. The
  other networks are small ones of our own.
claims:
  M1:
    says: q(cθ) = c^L q(θ), so ⟨θ, h⟩ = L·q for every Clarke subgradient h, and γ̄ ignores the scale of θ
    paper: an identity
    theorem: true
    judge: {_target_: pairlab.report.verdicts.identity, checks: [homogeneity], tolerance: 1.0e-10}
  M2:
    says: γ̄ − log n / ‖θ‖^L ≤ γ̃ ≤ γ̄
    paper: an inequality
    theorem: true
    judge: {_target_: pairlab.report.verdicts.identity, checks: [margin_bounds], tolerance: 1.0e-12}
  M3:
    says: Under gradient flow γ̃ never falls once 𝓛 < 1 (𝓛 < ln 2 for the logistic loss)
    paper: a theorem
    theorem: true
    headline: Largest fall of the smoothed margin, in smooth networks; with kinks
    judge: {_target_: pairlab.papers.margin.claims.monotone, at_kinks: 1.0e-3}
  M4:
    says: 𝓛 ~ 1/(t (log t)^(2−2/L)) and ‖θ‖ ~ (log t)^(1/L)
    paper: a theorem, as t → ∞
    theorem: true
    headline: Small networks whose norm and loss follow the predicted rates
    judge: {_target_: pairlab.papers.margin.claims.rates, relative: 0.25, absolute: 0.05}
  M5:
    says: θ's direction approaches a KKT point of the max-margin problem; for L = 1, the hard-margin SVM
    paper: a theorem, as t → ∞
    theorem: true
    headline: Share of the SVM's margin; KKT residual of deep networks
    judge: {_target_: pairlab.papers.margin.claims.kkt, svm_ratio: 0.99, residual: 0.1}
  M6:
    says: A step of α / (previous loss) grows the margin much faster than a constant one
    paper: 1.2e-3 against 1.8e-4 (6.7×)
    headline: Margin of the paper's CNN, against a constant step's
    judge: {_target_: pairlab.papers.margin.claims.schedule, factor: 2.0}
    stress: In the stress test the constant step on MNIST is tuned on the margin, as it is elsewhere.
  M7:
    says: Training longer improves L2 robustness
    paper: up; no figure known to us
    headline: Change in that CNN's L2 robustness after the fit
    judge: {_target_: pairlab.papers.margin.claims.robustness}
    stress: >-
      A larger margin is nearly the same thing as robustness on the training inputs, so the stress
      test counts the test inputs alone.
