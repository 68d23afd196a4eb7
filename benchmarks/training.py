"""A whole fit, with the same network, steps and rows a step. Scores are on a held-out third of the biographies.

A peer runs in fp32 and under bf16 autocast, and the faster of the two counts.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.inputs import bios
from benchmarks.measure import OURS, compare, heading, measure
from glif_pipeline import FairMetric
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.settings.defaults import read_params

PARAMS = read_params()
RATE, HIDDEN = PARAMS["training"]["learning_rate"], PARAMS["training"]["hidden"]
_STRIDE = 0.05  # Of inFairness's adversary, which has few steps to get far in.
Data = dict[str, Tensor]
Scores = tuple[float, float]
Fit = Callable[[Data, int, int], Callable[[Tensor], Tensor]]


def _timed(fit: Fit, steps: int, size: int, autocast: bool) -> Callable[[], Scores]:
    data = {name: torch.tensor(values) for name, values in bios().items()}
    held = torch.arange(len(data["y"])) % 3 == 0
    train, test = ({name: values[rows] for name, values in data.items()} for rows in (~held, held))

    def work() -> Scores:
        torch.manual_seed(0)
        with torch.autocast("cpu", torch.bfloat16, enabled=autocast):
            model = fit(train, steps, size)
        with torch.no_grad():
            own, swapped = (model(test[name]).argmax(1) for name in ("x", "swapped"))
        recall = (test["y"].bincount((own == test["y"]).float()) / test["y"].bincount()).mean()
        return float(recall), float((own == swapped).float().mean())

    with torch.autocast("cpu", torch.bfloat16, enabled=autocast):
        fit(train, 1, size)  # Imports and kernels.
    return work


def ours(method: str, data: Data, steps: int, size: int) -> Callable[[Tensor], Tensor]:
    from glif_pipeline import FairClassifier

    model = FairClassifier(method, steps=steps, batch_size=size)
    model.fit(data["x"], data["y"], counterfactuals=data["swapped"], sensitive=data["groups"])
    return lambda x: torch.from_numpy(model.logits(x))


def _mlp(*widths: int, last_relu: bool = False) -> nn.Sequential:
    layers = [layer for a, b in pairwise(widths) for layer in (nn.Linear(a, b), nn.ReLU())]
    return nn.Sequential(*(layers if last_relu else layers[:-1]))


def _loop(modules: nn.Module, loss: Callable[[Callable[..., Tensor], float], Tensor], data: Data, steps: int) -> None:
    weights = 1 / data["y"].bincount()[data["y"]]

    def draw(count: int, among: Any = 1) -> Tensor:
        return torch.multinomial(weights * among, count, replacement=True)

    optimiser = torch.optim.Adam(modules.parameters(), RATE)
    for step in range(steps):
        optimiser.zero_grad()
        loss(draw, step / steps).backward()
        optimiser.step()
        torch.clear_autocast_cache()  # It holds the weights from before the step.


def eager(method: str, data: Data, steps: int, size: int) -> nn.Module:
    """The method as one writes it in plain torch."""
    x, y, settings = data["x"], data["y"], PARAMS["methods"][method]
    if method in ("vada", "wda"):
        return _eager_alignment(method, data, steps, size)
    model = _mlp(x.shape[1], HIDDEN, int(y.max()) + 1)

    def loss(draw: Callable[..., Tensor], _: float) -> Tensor:
        rows, pairs = draw(size), torch.randint(len(x), (size // 2,))
        value = functional.cross_entropy(model(x[rows]), y[rows])
        if method == "clp":
            value = value + settings["weight"] * (model(x[pairs]) - model(data["swapped"][pairs])).norm(dim=1).mean()
        return value

    _loop(model, loss, data, steps)
    return model


def _eager_alignment(method: str, data: Data, steps: int, size: int) -> nn.Module:
    from geomloss import SamplesLoss

    x, y, settings, half = data["x"], data["y"], PARAMS["methods"][method], size // 2
    encoder, head = _mlp(x.shape[1], HIDDEN, 768, last_relu=True), _mlp(768, HIDDEN, int(y.max()) + 1)
    model, discriminator = nn.Sequential(encoder, head), _mlp(768, 100, 1)

    def loss(draw: Callable[..., Tensor], progress: float) -> Tensor:
        rows = torch.cat([draw(half, data["groups"] == 0), draw(half, data["groups"] == 1), draw(half)])
        logits = head(features := encoder(x[rows]))
        value, features, log_p = (
            functional.cross_entropy(logits, y[rows]),
            features[:size],
            logits[:size].log_softmax(1),
        )
        if method == "wda":
            sinkhorn = SamplesLoss("sinkhorn", blur=settings["blur"], backend="tensorized")
            with torch.autocast("cpu", enabled=False):
                return value + settings["weight"] * sinkhorn(*features.float().chunk(2))

        def divergence(move: Tensor) -> Tensor:
            moved = model(x[rows[:size]] + settings["vat_radius"] * move).log_softmax(1)
            return functional.kl_div(moved, log_p.detach(), reduction="batchmean", log_target=True)

        probe = functional.normalize(torch.randn(size, x.shape[1])).requires_grad_()
        vat = divergence(functional.normalize(torch.autograd.grad(divergence(probe), probe)[0]))
        reversed_ = features.detach() - settings["weight"] * np.tanh(5 * progress) * (features - features.detach())
        domain = functional.binary_cross_entropy_with_logits(
            discriminator(reversed_)[:, 0], (torch.arange(size) >= half).float()
        )
        entropy = -(log_p.exp() * log_p)[half:].sum(1).mean()
        return value + domain + settings["vat_weight"] * vat + settings["entropy_weight"] * entropy

    _loop(nn.ModuleList([model, discriminator]), loss, data, steps)
    return model


def skada(data: Data, steps: int, size: int) -> nn.Module:
    """skada's DANN, on as many rows a step as ours. It uses no labels of the target, which costs it accuracy."""
    from skada.deep import DANN

    x, y, rows = data["x"], data["y"], 3 * size // 4
    model = nn.Sequential(_mlp(x.shape[1], HIDDEN, 768, last_relu=True), _mlp(768, HIDDEN, int(y.max()) + 1))
    critic = nn.Sequential(_mlp(768, 100, 1), nn.Sigmoid(), nn.Flatten(0))
    sides = [torch.multinomial((data["groups"] == g) / y.bincount()[y], steps * rows, True) for g in (0, 1)]
    chosen, domain = torch.cat(sides), np.repeat([1, -1], steps * rows)
    options = {"batch_size": rows, "max_epochs": 1, "train_split": None, "optimizer": torch.optim.Adam, "lr": RATE}
    net = DANN(model, "0", domain_classifier=_Reversed(critic), verbose=0, **options)
    net.fit(x[chosen].numpy(), y[chosen].numpy(), sample_domain=domain)
    return net.module_.base_module_


class _Reversed(nn.Module):
    def __init__(self, critic: nn.Module) -> None:
        super().__init__()
        self.critic = critic

    def forward(self, features: Tensor) -> Tensor:
        return self.critic(2 * features.detach() - features)


def infairness(method: str, data: Data, steps: int, size: int) -> nn.Module:
    """With our fair metric, and as many adversary steps as ours takes."""
    from inFairness import distances, fairalgo

    x, y, settings = data["x"], data["y"], PARAMS["methods"][method]
    epsilon, moves = float(settings["epsilon"]), settings["subspace_steps"] + settings["full_steps"]
    model, metric = _mlp(x.shape[1], HIDDEN, int(y.max()) + 1), distances.SensitiveSubspaceDistance()
    metric.fit(FairMetric.from_pairs(x, data["swapped"], PARAMS["training"]["metric_rank"]).sensitive_basis)
    if method == "sensei":
        output = distances.SquaredEuclideanDistance()
        output.fit(int(y.max()) + 1)
        trainer = fairalgo.SenSeI(model, metric, output, functional.cross_entropy, 0.1, epsilon, moves, _STRIDE)
    else:
        trainer = fairalgo.SenSR(model, metric, functional.cross_entropy, epsilon, 0.01, 1.0, moves, _STRIDE)

    def loss(draw: Callable[..., Tensor], _: float) -> Tensor:
        rows = draw(size)
        return trainer(x[rows], y[rows]).loss

    _loop(model, loss, data, steps)
    return model


def _scores(own: Scores, peer: Scores) -> str:
    return f"accuracy {own[0]:.1%} / {peer[0]:.1%}, consistency {own[1]:.1%} / {peer[1]:.1%}"


def run() -> None:
    bios()
    heading()
    peers: dict[str, tuple[str, Any]] = {
        name: ("inFairness", partial(infairness, name)) for name in ("sensei", "sensr")
    }
    peers |= {name: ("eager torch", partial(eager, name)) for name in ("baseline", "clp", "vada", "wda")}
    peers["dann"] = "skada", skada
    for method, (name, peer) in peers.items():
        small = 400 if method in ("baseline", "clp") else 100
        for steps, size in (small, 256), (small // 5, 1000):
            contenders = {OURS: partial(_timed, partial(ours, method), steps, size, False)}
            contenders[name] = partial(_timed, peer, steps, size, False)
            if Hardware.choose().bf16 and name != "skada":  # skada has no setting for bf16.
                contenders[f"{name}, bf16"] = partial(_timed, peer, steps, size, True)
            found = measure(contenders, rounds=2)
            own = found.pop(OURS)
            best, other = min(found.items(), key=lambda item: sum(item[1].seconds))
            compare(f"{method}, {steps} steps of {size:,}", best, own, other, _scores(own.result, other.result))
