"""Users' own data: fit, compare, save, score, rank and explain.

Only ``fitting`` and ``problems`` import Lightning, and ``io`` does not even import torch.
"""
