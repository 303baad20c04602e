"""A training's state on disk, from which it goes on after a kill as if nothing had happened."""

import json
import time
from collections import defaultdict
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file

from scaleqa_dagster.home.files import atomic_path
from scaleqa_dagster.training.models import History

SECONDS_BETWEEN_SAVES = 30
WEIGHT = "weight"


class Checkpoint:
    """The file that holds one training's weights, optimiser state, loss scale and losses so far."""

    def __init__(self, file: Path, plan: str) -> None:
        """`plan` is a fingerprint of the batches: a state reached on other batches is of no use."""
        self._file, self._plan = file, plan
        self._next_save = time.monotonic() + SECONDS_BETWEEN_SAVES

    def restore(self, optimiser: torch.optim.Optimizer, scaler: torch.amp.GradScaler) -> History:
        """Put back the weights and the optimiser's and scaler's states, and give the losses so far."""
        if not self._file.exists():
            return History()
        states: defaultdict[int, dict[str, torch.Tensor]] = defaultdict(dict)
        with safe_open(self._file, "pt") as saved:
            if (facts := saved.metadata())["plan"] != self._plan:
                return History()
            for name in saved.offset_keys():
                number, part = name.split(".")
                states[int(number)][part] = saved.get_tensor(name)
        for number, parameter in enumerate(_parameters(optimiser)):
            parameter.data.copy_(states[number].pop(WEIGHT))
        stepped = {number: state for number, state in states.items() if state}
        optimiser.load_state_dict(optimiser.state_dict() | {"state": stepped})
        if scale := json.loads(facts["scaler"]):  # It is empty unless the training ran in fp16.
            scaler.load_state_dict(scale)
        return History.model_validate_json(facts["history"])

    def save_if_due(
        self, optimiser: torch.optim.Optimizer, scaler: torch.amp.GradScaler, history: History
    ) -> None:
        """Save the state, if enough time has passed since the last save."""
        if (started := time.monotonic()) < self._next_save:
            return
        tensors = {
            f"{number}.{part}": tensor.detach()
            for number, parameter in enumerate(_parameters(optimiser))
            for part, tensor in {WEIGHT: parameter, **optimiser.state.get(parameter, {})}.items()
        }
        facts = {
            "plan": self._plan,
            "history": history.model_dump_json(),
            "scaler": json.dumps(scaler.state_dict()),
        }
        with atomic_path(self._file) as temporary:
            save_file(tensors, temporary, facts)
        # A large model takes seconds to save, and is saved less often.
        self._next_save = started + SECONDS_BETWEEN_SAVES * max(time.monotonic() - started, 1)


def _parameters(optimiser: torch.optim.Optimizer) -> list[torch.Tensor]:
    return [parameter for group in optimiser.param_groups for parameter in group["params"]]
