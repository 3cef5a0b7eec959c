import torch
from heads.cases import DIM, Case

from pairlab.heads.joint_metric import JointMetric
from pairlab.heads.subspace import CCA, PLS


def joint_metric():
    head, root = JointMetric(DIM), torch.randn(2 * DIM, 2 * DIM)
    head.metric.data = root @ root.T / DIM
    return head


def quadratic_form(head, x, y):
    z = torch.cat([x, -y])
    return z @ head.metric @ z


def cosine(head, x, y):
    return -torch.cosine_similarity(head.source.T @ x, head.target.T @ y, dim=0)


CASES = [
    Case(joint_metric, quadratic_form),
    Case(lambda: PLS(DIM, width=4).fit(*torch.randn(2, 30, DIM)), cosine),
    Case(lambda: CCA(DIM, width=4).fit(*torch.randn(2, 30, DIM)), cosine),
]
