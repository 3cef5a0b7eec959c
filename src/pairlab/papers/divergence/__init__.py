"""Role-aware convex divergence heads (Huang et al., arXiv 2607.01762)."""
