"""A network's passes as CUDA graphs. Python launches BERT's kernels more slowly than a GPU runs them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch

Forward = Callable[[torch.Tensor, int], torch.Tensor]


class Recording(NamedTuple):
    planes: torch.Tensor
    vectors: torch.Tensor
    gradient: torch.Tensor
    forward: torch.cuda.CUDAGraph
    backward: torch.cuda.CUDAGraph


class Replaying:
    """Records each shape of input once. angle-emb's loss cannot be recorded, and runs between the passes.

    PyTorch's `make_graphed_callables` would keep a copy of every gradient for each shape.
    """

    def __init__(self, forward: Forward, parameters: list[torch.nn.Parameter]) -> None:
        self._forward, self._parameters = forward, parameters
        self._gradients = [torch.zeros_like(parameter) for parameter in parameters]
        self._recordings: dict[tuple[int, ...], Recording] = {}
        self._pool, self._stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream()

    def __call__(self, planes: torch.Tensor, count: int) -> torch.Tensor:
        """The vectors must be back-propagated before the next call: all recordings share their memory."""
        if (shape := (*planes.shape, count)) not in self._recordings:
            with torch.random.fork_rng([planes.device]):  # Recording draws dropout too.
                self._recordings[shape] = self._record(planes.clone(), count)
        recording = self._recordings[shape]
        recording.planes.copy_(planes)
        recording.forward.replay()
        vectors = recording.vectors.clone().requires_grad_()
        vectors.register_hook(partial(self._backward, recording))
        return vectors

    def _backward(self, recording: Recording, gradient: torch.Tensor) -> None:
        recording.gradient.copy_(gradient)
        recording.backward.replay()
        for parameter, own in zip(self._parameters, self._gradients, strict=True):
            parameter.grad = own

    def _record(self, planes: torch.Tensor, count: int) -> Recording:
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):  # Kernels are chosen on first use, which cannot be recorded.
            vectors = self._forward(planes, count)
            gradient = torch.zeros_like(vectors)
            torch.autograd.grad(vectors, self._parameters, gradient)
        forward, backward = torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph()
        with torch.cuda.graph(forward, self._pool, self._stream):
            vectors = self._forward(planes, count)
        with torch.cuda.graph(backward, self._pool, self._stream):
            torch._foreach_copy_(self._gradients, torch.autograd.grad(vectors, self._parameters, gradient))
        return Recording(planes, vectors.detach(), gradient, forward, backward)
