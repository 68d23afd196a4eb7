"""The pieces that exist for speed, each against plain torch."""

import threading

import pytest
import torch
from geomloss import SamplesLoss
from torch.nn import functional

from glif_pipeline.methods.shared.network import Network
from glif_pipeline.methods.wda import sinkhorn_divergence
from glif_pipeline.runtime.linear import dense, linear, packed
from glif_pipeline.runtime.parallel import across_cores
from glif_pipeline.training.optimiser import Adam

CPU = torch.device("cpu")


def normals(*shapes):
    generator = torch.Generator().manual_seed(0)
    return [torch.randn(shape, generator=generator).requires_grad_() for shape in shapes]


@pytest.mark.parametrize("relu", [False, True])
@pytest.mark.parametrize("shape", [(9, 5), (2, 9, 5), (5,), (0, 5)])
def test_dense_has_the_value_and_two_derivatives_of_torchs_layer(shape, relu):
    inputs = normals(shape, (7, 5), (7,))

    def derivatives(y):
        first = torch.autograd.grad(y.square().sum(), inputs, create_graph=True)
        return y, first, torch.autograd.grad(first[0].square().sum(), inputs[1])

    plain = functional.linear(*inputs)
    expected = derivatives(plain.relu() if relu else plain)
    torch.testing.assert_close(derivatives(dense(*inputs, relu=relu)), expected, rtol=1e-4, atol=1e-3)


@torch.no_grad()
def test_a_packed_weight_with_gelu():
    x, weight, bias = normals((9, 5), (7, 5), (7,))
    torch.testing.assert_close(linear(x, packed(weight), bias, "gelu"), functional.gelu(x @ weight.T + bias))


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="torch is built without oneDNN")
@pytest.mark.parametrize("activation", ["none", "relu", "gelu"])
@torch.no_grad()
def test_torchs_private_onednn_calls_whatever_the_processor(monkeypatch, activation):
    monkeypatch.setattr("glif_pipeline.runtime.linear._uses_onednn", lambda dtype: True)
    x, weight, bias = normals((9, 5), (7, 5), (7,))
    plain = x @ weight.T + bias
    expected = plain if activation == "none" else getattr(functional, activation)(plain)
    assert packed(weight).is_mkldnn and isinstance(torch.ops.mkldnn._is_mkldnn_bf16_supported(), bool)
    for layout in (weight, packed(weight)):
        torch.testing.assert_close(linear(x, layout, bias, activation), expected)


def test_adam_equals_torchs():
    ours, theirs = (normals((7, 5), (3,)) for _ in range(2))
    optimiser, reference = Adam(ours[:1], ours[1:], torch.float32, 0.1), torch.optim.Adam(theirs, 0.1)
    for _ in range(20):
        optimiser.step(sum(values.sin().sum() for values in ours))
        reference.zero_grad()
        sum(values.sin().sum() for values in theirs).backward()
        reference.step()
    optimiser.finish()
    torch.testing.assert_close(ours, theirs)


def test_adam_keeps_steps_that_bf16_would_round_away():
    weight = torch.ones(3, requires_grad=True)
    optimiser = Adam([weight], [], torch.bfloat16, 1e-4)
    for _ in range(10):
        optimiser.step(weight.sum())
    assert weight.dtype == torch.bfloat16 and (weight == 1).all()
    optimiser.finish()
    torch.testing.assert_close(weight, torch.full((3,), 1 - 1e-3))


def test_a_frozen_pass_gives_the_same_gradient_and_thaws():
    model, (x,) = Network([5, 8, 3], torch.Generator().manual_seed(0)), normals((9, 5))
    with model.frozen():
        assert not model(x.detach()).requires_grad
        found = torch.autograd.grad(model(x).square().sum(), x)
    torch.testing.assert_close(found, torch.autograd.grad(model(x).square().sum(), x))
    assert all(parameter.requires_grad for parameter in model.parameters())


def test_our_cost_gives_geomloss_its_own_value_and_gradient():
    points = normals((30, 6), (20, 6))
    found = sinkhorn_divergence(*points, 0.5)
    expected = SamplesLoss("sinkhorn", blur=0.5, diameter=32, backend="tensorized")(*points)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(torch.autograd.grad(found, points), torch.autograd.grad(expected, points))


@pytest.fixture
def two_cores():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def test_pieces_come_back_in_order_from_one_core_each(two_cores):
    found = list(across_cores(lambda piece: (piece, torch.get_num_threads()), range(40), CPU))
    assert found == [(piece, 1) for piece in range(40)]


def test_a_failed_piece_raises_and_leaves_torch_its_cores(two_cores):
    with pytest.raises(ZeroDivisionError):
        list(across_cores(lambda piece: 1 / piece, range(40), CPU))
    counts = [torch.get_num_threads()]
    (later := threading.Thread(target=lambda: counts.append(torch.get_num_threads()))).start()
    later.join()
    assert counts == [2, 2]
