import torch
from heads.cases import DIM, Case

from pairlab import heads


def bregman(head, x, y):
    u, v = head.source(x), head.target(y)
    slope = torch.func.grad(head.potential)(v)
    return head.potential(u) - head.potential(v) - slope @ (u - v)


def mlp(head, x, y):
    weight = torch.cat([head.source.weight, head.target.weight], dim=1)
    return head.out((weight @ torch.cat([x, y]) + head.source.bias).relu())[0]


def poincare(head, x, y):
    p, q = (u / (1 + (1 + u @ u).sqrt()) for u in (head.project(x), head.project(y)))
    return torch.acosh(1 + 2 * (p - q) @ (p - q) / ((1 - p @ p) * (1 - q @ q)))


def mrn(head, x, y):
    gap = head.project(x) - head.project(y)
    return gap[:6].square().sum().sqrt() + max(*gap[6:], 0)


def trained(head):
    """Residual projections start equal, which would hide a mix-up of the two roles."""
    for weight in head.parameters():
        torch.nn.init.normal_(weight, std=0.4)
    return head


CASES = [
    Case(lambda: heads.MRN(DIM, 8), mrn),
    Case(
        lambda: heads.RoleEuclidean(DIM, 4),
        lambda h, x, y: (h.source(x) - h.target(y)).square().sum(),
    ),
    Case(lambda: trained(heads.RoleBregman(DIM, 4, 5, expand=7)), bregman, "-expanded"),
    Case(lambda: heads.Euclidean(DIM), lambda h, x, y: torch.dist(x, y) ** 2),
    Case(lambda: heads.Cosine(DIM), lambda h, x, y: 1 - x @ y / (x.norm() * y.norm())),
    Case(lambda: heads.Mahalanobis(DIM, 4), lambda h, x, y: h.source(x - y).norm() ** 2),
    Case(lambda: heads.MLP(DIM, 4), mlp),
    Case(
        lambda: heads.Bilinear(DIM, 4),
        lambda h, x, y: -x @ h.source.weight.T @ h.target.weight @ y,
    ),
    Case(lambda: heads.Order(DIM, 4), lambda h, x, y: (h.project(y - x).clamp(min=0) ** 2).sum()),
    Case(lambda: heads.Poincare(DIM, 4), poincare),
    Case(lambda: heads.Bregman(DIM, 5), bregman),
    Case(lambda: heads.SharedBregman(DIM, 4, 5), bregman),
    Case(lambda: heads.RoleBregman(DIM, 4, 5), bregman),
    Case(lambda: heads.Generality(DIM, 16), lambda h, x, y: (h.g(x) - h.g(y))[0]),
    Case(lambda: heads.TargetOnly(DIM, 16), lambda h, x, y: h.g(y)[0]),
]
