title: Cross-modal metric learning for AUC (Huo, Gao, Shi and Yin, 2018)
caveat: >-
  We know none of the paper's figures, and its own face sets were not run. FS2K stands in for them,
  with its images reduced to 128 pixels.
# So each tolerance is ours.
claims:
  C1:
    says: Optimising AUC beats earlier cross-modal methods, on faces and other data
    paper: higher; no figure known to us
    headline: AUC on FS2K, against the best baseline's
    judge:
      _target_: pairlab.papers.crossmodal.claims.beats_earlier_methods
      grid: &grid
        faces:
          data: [fs2k, cuhk_pixels, cuhk_hog, cuhk_resnet]
          baselines: [cca, pls, pca, untrained]
          retuned: [hinge, cca, pca]
        wikipedia:
          data: [wikipedia]
          baselines: [cca, pls, cluster_cca]
          retuned: [hinge, cluster_cca]
        mfeat:
          data: [mfeat_fou_kar, mfeat_fac_zer]
          baselines: [cca, pls, cluster_cca]
          retuned: [hinge, cluster_cca]
    stress: The stress test adds the paper's own metric trained with a hinge on each pair, plain or balanced.
  C2:
    says: It copes with the imbalance between same-class and different-class pairs
    paper: no figure known to us
    headline: AUC on digits at 1,000 negatives for each positive, against a hinge loss
    judge:
      _target_: pairlab.papers.crossmodal.claims.copes_with_imbalance
      even: 1
      skewed: 1000
      tolerance: 0.02
    stress: The stress test adds a hinge that weights both classes equally.
  C3:
    says: Optimising partial AUC is competitive in Rank-1 and in verification rate at FPR 0.1%
    paper: competitive; no figure known to us
    headline: Rank-1 on FS2K, against the best baseline's; verification rate at FPR 0.1%
    judge:
      _target_: pairlab.papers.crossmodal.claims.partial_auc_competes
      grid: *grid
      tolerance: 0.02
    stress: >-
      The stress test adds the AUC loss and both hinges as baselines. Partial AUC, the plain hinge
      and the CCA and PCA baselines are also tuned and selected on each of the two metrics.
  C4:
    says: The algorithm is stable and efficient
    paper: no figure known to us
    headline: Batch and step sizes at which the solver converges in 200 steps
    judge:
      _target_: pairlab.papers.crossmodal.claims.solver_is_stable
      methods: [solver_step_1, solver_step_10, solver_step_100]
      studies: [batch_16, batch_64, batch_256]
      progress: 0.9
      sd: 0.02
    stress: There is no baseline and no test set, so the stress test adds nothing.
