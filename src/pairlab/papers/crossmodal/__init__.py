"""Cross-modal metric learning for AUC (Huo, Gao, Shi and Yin, 2018)."""
