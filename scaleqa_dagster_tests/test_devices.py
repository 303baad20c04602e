import pytest
import torch

from scaleqa_dagster.defs.resources import GpuResource
from scaleqa_dagster.devices import Device, pick_device
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.settings import Compute

ABSENT = "mps" if torch.cuda.is_available() else "cuda"


def test_an_absent_device_is_an_error_by_every_way_of_asking(scaleqa):
    assert (
        ABSENT in scaleqa("run", "--source", "sample", "--set", f"compute.device={ABSENT}", exit_code=1).err
    )
    with pytest.raises(UserError, match="no such device"):
        GpuResource(device=ABSENT).attach(scaleqa.project)


@pytest.mark.parametrize(
    ("features", "precision"), [({"avx512_bf16": True}, "bf16"), ({"avx2": True}, "fp32")]
)
def test_a_cpu_uses_bf16_only_with_instructions_for_it(monkeypatch, features, precision):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    assert pick_device(Compute(device="cpu")) == Device("cpu", precision)
