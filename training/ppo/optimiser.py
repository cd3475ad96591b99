"""Adam, with each weight matrix's step orthogonalised as Muon does.

torch's own Muon always works in bfloat16, which most CPUs emulate slowly, and leaves biases to a second
optimiser, where Stable-Baselines3 drives one.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

from training.ppo.precision import fast_products

NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # Muon's published coefficients
NEWTON_SCHULZ_STEPS = 4
MOMENTUM = 0.9
WEIGHT_DECAY = 0.08  # every step is as long as the last, so without it the weights would grow without end
STEP_SIZE = 0.2  # the root mean square of a typical Adam step, so that one learning rate serves both
ADAM_SPEED = 2.5  # outputs must grow large to make the policy sure, and learn too slowly at the hidden layers' rate


class Muon(torch.optim.Adam):
    """Hidden layers get orthogonalised momentum; outputs, embeddings and biases get plain Adam.

    With no hidden layers it is Adam.
    """

    def __init__(self, weights: Iterable[Tensor], hidden: Sequence[Tensor], learning_rate: float) -> None:
        self._hidden = hidden
        super().__init__(weights, learning_rate, eps=1e-5, fused=True)

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        group = self.param_groups[0]
        rate = group["lr"]
        for weight in self._hidden:
            if weight.grad is not None:
                if not self.state[weight]:  # Adam wants a step count in any state that it loads
                    self.state[weight] = {"momentum": torch.zeros_like(weight), "step": torch.zeros(())}
                momentum = self.state[weight]["momentum"]
                momentum.lerp_(weight.grad, 1 - MOMENTUM)
                direction = orthogonalised(weight.grad.lerp(momentum, MOMENTUM))
                weight.mul_(1 - rate * WEIGHT_DECAY)
                weight.sub_(direction, alpha=rate * STEP_SIZE * max(weight.shape) ** 0.5)
                weight.grad = None  # so that Adam passes it over
        group["lr"] = ADAM_SPEED * rate if self._hidden else rate
        super().step()
        group["lr"] = rate


def orthogonalised(matrix: Tensor) -> Tensor:
    """Push every singular value towards 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    with fast_products(matrix.device):
        for _ in range(NEWTON_SCHULZ_STEPS):
            gram = matrix @ matrix.T
            matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix.float()
