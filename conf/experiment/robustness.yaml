# @package _global_
# The runs that the stress test adds. A `repeat` names an experiment and cells of its grid, so it has
# that experiment's data, settings and tuning, but for what it changes.
name: robustness
hydra:
  sweeper:
    params:
      seed: range(10)
      +repeat: >-
        'synthetic_spread head=siamese data.uncertain=0.8 data.spread=0.01,0.03,0.1,0.3,1.0 trainer.max_steps=1500 tune.head.gain=[1.0,2.45,10.0]',
        'hyperlex data=hyperlex_random head=bregman,shared_bregman,role_bregman,generality task.monitor=d_acc',
        'sick data=sick head=bregman,role_bregman,generality task.monitor=d_acc',
        'snli data=snli head=bregman,role_bregman,generality task.monitor=d_acc',
        'go data=go_unseen head=bregman,role_bregman,generality task.monitor=d_acc',
        'wordnet data=wordnet_unseen head=bregman,role_bregman,generality task.monitor=d_acc',
        'direction_weight data=hyperlex_random,sick task.alpha=0.0,3.0 task.monitor=d_acc',
        'faces data=fs2k,cuhk_pixels,cuhk_hog,cuhk_resnet method=pauc,hinge,cca,pca task.monitor=rank1,vr_at_1e-3',
        'wikipedia data=wikipedia method=pauc,hinge,cluster_cca task.monitor=rank1,vr_at_1e-3',
        'mfeat data=mfeat_fou_kar,mfeat_fac_zer method=pauc,hinge,cluster_cca task.monitor=rank1,vr_at_1e-3',
        'margin_mnist data=mnist_subset method=sgd_tuned'
exclude:
  - {experiment: [margin_mnist], seed: [3, 4, 5, 6, 7, 8, 9]}
smoke: [seed=0, "+repeat='synthetic_grid head=siamese,structured data.test=100 data.val=100'", trainer.max_steps=2, tune=null]
report:
  title: The stress test's runs
  paper: robustness
  note: >-
    Each run is one model, tuned and selected on the metric that `task.monitor` names, which is the
    one that a claim is about. The distance baseline instead gets three times the steps and a wider
    search, and the constant step on MNIST a tuned rate.
  split: experiment
  rows: [repeat]
  metrics: [bayes_agreement, d_acc, r_acc, mrr, trace_acc, auc, rank1, vr_at_1e-3, layer_margin, train_robustness, robustness, budget_ended]
  curve_seeds: 0
  figures:
    metrics: null
