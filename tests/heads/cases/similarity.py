import torch
from heads.cases import DIM, Case

from pairlab.heads.siamese import Siamese
from pairlab.heads.structured import Structured, StructuredExact


def outputs(head, x):
    """Each sub-network of an MLP backbone, one after the other."""
    net, results = head.network, []
    for i, z in enumerate(net.stem(x).relu().chunk(net.towers)):
        z = (z @ net.middle.weight[i] + net.middle.bias[i, 0]).relu()
        results.append(z @ net.out.weight[i] + net.out.bias[i, 0])
    return torch.cat(results)


def chords(t, depth):
    """t², interpolated linearly between the multiples of 2^−depth."""
    low = (t.abs() * 2**depth).floor() / 2**depth
    return low**2 + (2 * low + 2**-depth) * (t.abs() - low)


def structured(head, x, y):
    u, v = (outputs(head, z).clamp(-2, 2) / 4 for z in (x, y))
    products = 8 * (chords(u + v, head.depth) - chords(u, head.depth) - chords(v, head.depth))
    return 1 - 2 * products.sum()


def exact(head, x, y):
    return 1 - 2 * outputs(head, x).clamp(-2, 2) @ outputs(head, y).clamp(-2, 2)


def siamese(head, x, y):
    return torch.dist(outputs(head, x), outputs(head, y)) ** 2 - head.bias


CASES = [
    Case(lambda: Structured(DIM, 3, hidden=5), structured),
    Case(lambda: Structured(DIM, 3, hidden=5, shared=True, depth=3), structured, "-shared"),
    Case(lambda: StructuredExact(DIM, 3, hidden=5), exact),
    Case(lambda: Siamese(DIM, 3, hidden=5, width=2), siamese),
]
