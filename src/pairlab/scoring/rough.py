"""Inner products in 8-bit integers, with a bound on their error.

Each column of the candidates is centred and scaled to ±127, so that c = centre + step · (c̃ + e)
for whole numbers c̃ and |eⱼ| ≤ ½. A query takes up the steps, q · step = s (q̃ + f), where q̃ is
whole too. Then

    ⟨q, c⟩ = ⟨q, centre⟩ + s (⟨q̃, c̃⟩ + ⟨f, c̃⟩ + ⟨q̃ + f, e⟩).

Integers add up exactly, so ⟨q̃, c̃⟩ has no error of its own. The other two terms are at most
‖f‖₂ ‖c̃‖₂ and ½ ‖q̃ + f‖₁ in size, by Hölder's inequality.
"""

from functools import cache

import torch
from torch import Tensor

TOP = 127
HALF = 0.501  # Bounds |eⱼ|: rounding to a whole number, after two roundings in float32.
WIDER = 1.001  # Covers the rounding of a norm in float32.
WIDTHS = range(16, 1 << 14)  # Narrower vectors gain nothing, and far wider ones would overflow.


@cache
def is_fast() -> bool:
    """Whether torch multiplies such integers with AVX-512 VNNI. Without, it is very slow."""
    # Older versions of torch cannot say.
    has: dict[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()
    if not has.get("avx512_vnni") or not torch.backends.mkldnn.is_available():
        return False
    # If ONEDNN_MAX_CPU_ISA forbids those instructions, large sums are silently clipped.
    extreme = torch.full((64, 64), TOP, dtype=torch.int8)
    return bool((torch._int_mm(extreme, extreme.T) == 64 * TOP**2).all())


class RoughBlock:
    """Finite float32 candidates ``(m, w)``, rounded to 8 bits."""

    def __init__(self, candidates: Tensor) -> None:
        low, high = candidates.amin(0), candidates.amax(0)
        centre = low / 2 + high / 2
        step = (torch.maximum(high - centre, centre - low) / TOP).clamp(min=1e-30)
        whole = (candidates - centre).div_(step).round_()
        self.centre, self.step, self.whole = centre.double(), step.double(), whole.to(torch.int8)
        self.longest = WIDER * float(whole.norm(dim=1).max())

    def products(self, queries: Tensor, limits: Tensor, out: Tensor) -> Tensor:
        """Write each ⟨q̃, c̃⟩ to the int32 ``out`` ``(n, m)``, and return ``limits`` in its units.

        If an exact ⟨q, c⟩ is below its query's limit, then ⟨q̃, c̃⟩ is below the one returned.
        """
        queries = queries.double()
        scaled = queries * self.step
        unit = (scaled.abs().amax(1) / TOP).clamp(min=1e-100)
        whole = scaled.div_(unit[:, None]).round()
        torch._int_mm(whole.to(torch.int8), self.whole.T, out=out)

        error = (scaled - whole).norm(dim=1) * self.longest + HALF * scaled.abs().sum(1)
        doubt = 1e-11 * (queries.abs() @ self.centre.abs())  # Float64 rounds too.
        widened = (limits - queries @ self.centre + doubt) / unit + error
        return (widened + 1).ceil().clamp(-(2**31), 2**31 - 1).int()
