"""A user's own network as a policy: `Net(observation_size, actions)`, whose `forward` gives logits and a value."""

import inspect
import os
import re
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from agents.bots.batched import observe_decisions
from agents.bots.data import fingerprint_of_files
from agents.bots.loading import LoadedClass, describe_error
from agents.built_in import Identity
from agents.identity import fingerprint
from agents.policy.reading import Policy, softmax
from agents.weights.files import Tensors, Weights
from gamecore.compiler import Array
from gamecore.errors import FaultIn, InputError, faults_in, shorten, unknown
from gamecore.game import Game
from gamecore.storage.checksums import checksum
from gamecore.view import Decisions, uniform_from

Maker = Callable[[int, int], nn.Module]

TRIAL_ROWS = 3
TORCH_FOLDER = os.path.dirname(torch.__file__) + os.sep
GIVEN_AS_OBJECT = re.compile(r"<(\w+) \d+>")

_given: dict[str, Maker] = {}  # classes that no name can import, such as a notebook's


class LoadedNetwork(LoadedClass):
    def __call__(self, observation_size: int, actions: int) -> nn.Module:
        with self.scope:
            return self.kind(observation_size, actions, **self._arguments)

    def _find_class(self) -> Callable[..., Any]:
        """Give the class that is named, or else the file's only module."""
        own = [
            key
            for key, value in vars(self.module).items()
            if isinstance(value, type) and issubclass(value, nn.Module) and value.__module__ == self.module.__name__
        ]
        if not self.name.class_name and len(own) != 1:
            raise InputError(f"name its class too, as in {os.path.basename(self.name.source)}:{[*own, 'Net'][0]}")
        if not callable(found := getattr(self.module, self.name.class_name or own[0], None)):
            raise unknown("class", self.name.class_name, own)
        return found

    def _leading_arguments(self) -> int:
        return 2


def network_named(name: str) -> Maker:
    if given := GIVEN_AS_OBJECT.fullmatch(name):
        if name not in _given:
            raise InputError(f"{name} was given as a Python object: pass it again, or name it as FILE.py:{given[1]}")
        return _given[name]
    with faults_in(name):
        return LoadedNetwork(name)


def name_for(make: Any) -> str:
    """Name a class by its file or its module, if it can be found there. Any other name holds in this process alone."""
    if isinstance(make, nn.Module) or not callable(make):
        raise InputError(f"network: should be a class, or a name such as nets.py:Net, not {shorten(type(make))}")
    module, label = getattr(make, "__module__", "__main__"), label_of(make)
    if not module.startswith("__") and getattr(sys.modules.get(module), label, None) is make:
        file = getattr(sys.modules[module], "__file__", None)
        is_a_plain_file = file and "." not in module and not file.endswith("__init__.py")
        return f"{file if is_a_plain_file else module}:{label}"
    name = next((name for name, known in _given.items() if known is make), f"<{label} {len(_given) + 1}>")
    _given[name] = make
    return name


def label_of(make: Maker) -> str:
    kind = make.kind if isinstance(make, LoadedNetwork) else getattr(make, "func", make)
    return re.sub(r"\W", "", getattr(kind, "__name__", type(kind).__name__))


class CheckedModule(nn.Module):
    """Holds a user's module, and turns whatever goes wrong in it into one line."""

    def __init__(self, game: Game, make: Maker) -> None:
        super().__init__()
        self.label, self._actions = label_of(make), len(game.action_names)
        sizes = len(game.observation_names), self._actions
        try:
            self.module = make(*sizes)
        except Exception as error:
            cause = describe_error(error, TORCH_FOLDER)
            raise InputError(f"{self.label}{sizes} cannot be made: {cause}") from error
        if not isinstance(self.module, nn.Module):
            raise FaultIn(self.label, f"should make a torch module, not {shorten(self.module)}")
        with torch.no_grad():  # this also gives lazy layers their sizes
            self.eval()(torch.zeros(TRIAL_ROWS, sizes[0]), torch.zeros(TRIAL_ROWS, self._actions, dtype=torch.bool))

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Give the logits, which are -inf for an action that is not legal, and the values."""
        try:
            answer = self.module(observations)
        except Exception as error:
            raise FaultIn(self.label, f"forward failed: {describe_error(error, TORCH_FOLDER)}") from error
        parts, rows = answer if isinstance(answer, tuple | list) else [answer], len(masks)
        shapes = [list(part.shape) if isinstance(part, Tensor) else type(part).__name__ for part in parts]
        if shapes not in ([[rows, self._actions], [rows]], [[rows, self._actions], [rows, 1]]):
            raise FaultIn(
                self.label,
                f"for {rows} observations, forward should give logits of shape {[rows, self._actions]} and values of"
                f" shape {[rows]}, not {' and '.join(map(str, shapes))}",
            )
        logits, values = answer[0].float(), answer[1].float().reshape(rows)
        for what, numbers in (("logit", logits.detach()[masks]), ("value", values.detach()[masks.any(dim=1)])):
            if not numbers.isfinite().all():
                raise FaultIn(self.label, f"forward gave a {what} that is NaN or infinite")
        return logits.masked_fill(~masks, -torch.inf), values

    def tensors(self) -> Tensors:
        return tensors_of(self.module)

    def load(self, tensors: Mapping[str, Array]) -> None:
        try:
            self.module.load_state_dict({name: torch.from_numpy(tensor.copy()) for name, tensor in tensors.items()})
        except RuntimeError as error:
            raise FaultIn(
                self.label, f"the weights do not fit it: {str(error).splitlines()[1].strip()[:200]}"
            ) from None


def fingerprint_of_module(checked: CheckedModule) -> str:
    """Hash its layers and the text of its `forward`, however it was named."""
    try:
        forward = inspect.getsource(type(checked.module).forward)
    except (OSError, TypeError):
        forward = ""
    return fingerprint([repr(checked.module), forward])


def tensors_of(module: nn.Module) -> Tensors:
    """NumPy has no bfloat16."""
    return {
        name: (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).detach().cpu().numpy().copy()
        for name, tensor in module.state_dict().items()
    }


class ModulePolicy(Policy):
    """A policy on a user's network. A `module` to load the weights into spares the making of a new one."""

    holds_interpreter = True  # torch shares a batch among threads by itself

    def __init__(
        self,
        game: Game,
        make: Maker,
        weights: Weights | Tensors,
        sample: bool = False,
        device: torch.device | str = "cpu",
        module: CheckedModule | None = None,
    ) -> None:
        self.game, self.sample, self._make, self._device = game, sample, make, device
        self.weights = weights if isinstance(weights, Weights) else None
        with torch.random.fork_rng(devices=[]):
            self._module = module or CheckedModule(game, make)
        self._module.load(weights.tensors if isinstance(weights, Weights) else weights)
        self._module.to(device).eval()

    def __reduce__(self) -> tuple[Any, ...]:
        return ModulePolicy, (self.game, self._make, self.weights or self._module.tensors(), self.sample)

    def identity(self) -> Identity:
        make = self._make
        code: Any = fingerprint_of_module(self._module)
        if isinstance(make, LoadedNetwork):
            code = [fingerprint_of_files(sorted(make.home.modules)), make.kind.__name__, make.typed.arguments]
        digest = self.weights.digest if self.weights else checksum(None, self._module.tensors())
        return Identity("ppo", {"sample": self.sample, "network": fingerprint(code)}, digest)

    @torch.no_grad()
    def score(self, observations: Array, masks: Array) -> tuple[Array, Array]:
        logits, values = self._module(*(torch.from_numpy(part).to(self._device) for part in (observations, masks)))
        return logits.cpu().numpy(), values.cpu().numpy()

    def choose(self, decisions: Decisions) -> Array:
        return self.decide(decisions)[0]

    def decide(self, decisions: Decisions) -> tuple[Array, Array, Array]:
        """Give the actions, the logits that they were chosen by, and the values."""
        observations, masks, _ = observe_decisions(self.game, decisions)
        logits, values = self.score(observations, masks.view(np.bool_))
        if not self.sample:
            return logits.argmax(axis=1), logits, values
        totals = softmax(logits).cumsum(axis=1, dtype=np.float64)
        return (totals > uniform_from(decisions.seeds)[:, None] * totals[:, -1:]).argmax(axis=1), logits, values
