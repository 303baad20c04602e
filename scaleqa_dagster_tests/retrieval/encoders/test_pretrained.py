import socket

import pytest
from huggingface_hub import constants

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.retrieval.encoders.pretrained import load_model


def test_a_model_that_is_not_cached_fails_at_once_when_the_hub_is_out_of_reach(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(UserError, match="the hub is out of reach"):
            load_model("fictional/never-cached")
