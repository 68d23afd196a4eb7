import json
import math
from dataclasses import asdict, replace
from functools import cache

import numpy as np
import pytest
import torch
from scipy.linalg import fractional_matrix_power
from scipy.optimize import linear_sum_assignment

from glif_pipeline.counterfactuals.gender_words import GenderWordSwap
from glif_pipeline.encoding.encoder import Encoder
from glif_pipeline.evaluation.domain_distance import energy_ratio
from glif_pipeline.methods.dann import Discriminator, reversed_gradient
from glif_pipeline.methods.groupdro import Cells
from glif_pipeline.methods.importance import log_density_ratio
from glif_pipeline.methods.shared.method import Batch
from glif_pipeline.methods.shared.network import Network
from glif_pipeline.methods.shared.sampling import Draws
from glif_pipeline.methods.shared.training_data import TrainingData
from glif_pipeline.methods.wda import sinkhorn_divergence
from glif_pipeline.runtime.errors import GlifError
from glif_pipeline.runtime.hardware import Hardware
from glif_pipeline.settings.defaults import read_params
from glif_pipeline.settings.methods import resolve
from glif_pipeline.training.loop import Training, train
from glif_pipeline.training.registry import build
from glif_pipeline.veil.neighbours import lookalikes, worth_hiding
from glif_pipeline.veil.rewrite import Veil, Vocabulary

CPU = Hardware.choose("cpu", "fp32")
WIDTH = 8
BLOCKS = read_params()["methods"]
TRAINED = [name for name in BLOCKS if resolve(name, BLOCKS).kind in ("features", "rewriting")]
WEIGHTED = [name for name in TRAINED if "weight" in resolve(name, BLOCKS).values]


def method(name, **settings):
    block = resolve(name, BLOCKS)
    return build(block.module, block.candidates(1)[0] | settings, name)


def normal(*shape, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


@cache
def biased_data(seed=0, rows=600):
    """Feature 0 carries the label, and feature 1 a group that agrees with it three times in four."""
    index = torch.arange(rows)
    y, usable = index % 2, index % 7 > 0
    groups = torch.where(index % 8 < 2, 1 - y, y)
    x = normal(rows, WIDTH, seed=seed)
    x[:, 0] += 2.4 * y - 1.2
    x[:, 1] = 0.1 * x[:, 1] + 3 * groups - 1.5
    swaps = x + 0.02 * normal(rows, WIDTH, seed=seed + 100)
    swaps[:, 1] *= -1
    return TrainingData(
        x=x,
        y=y,
        classes=2,
        swaps=swaps[usable],
        owners=index[usable],
        swap_terms=torch.full_like(index[usable], -1),
        groups=groups.where(usable, -1),
        usable=usable,
        unlabelled=swaps[usable][:200] + 0.1 * normal(200, WIDTH, seed=seed + 200),
        rank=1,
    )


def trained(chosen, *, steps=80, seed=0, data=None, hardware=CPU):
    training = Training(steps=steps, batch_size=64, learning_rate=5e-3, hidden=16, metric_rank=1)
    chosen = method(chosen) if isinstance(chosen, str) else chosen
    return train(chosen, data or biased_data(), training, seed, hardware)


@cache
def model_of(name):
    return trained(name)[0]


def weights(chosen, **options):
    return torch.cat([p.flatten() for p in trained(chosen, steps=6, **options)[0].parameters()])


def flips(model):
    held_out = biased_data(1)
    return (model(held_out.x[held_out.owners]).argmax(1) != model(held_out.swaps).argmax(1)).float().mean()


def whole_batch(chosen, data):
    draws = Draws(0, 0, CPU.device)
    return Batch(data, torch.arange(len(data.x)), data.x, data.y, draws, 0.5, chosen.start(data, draws))


@pytest.mark.parametrize("name", TRAINED)
def test_every_method_learns_the_task(name):
    held_out = biased_data(1)
    assert (model_of(name)(held_out.x).argmax(1) == held_out.y).float().mean() > 0.78


@pytest.mark.parametrize("name", TRAINED)
def test_the_seed_alone_decides_the_weights(name):
    first = weights(name)
    torch.manual_seed(123)
    assert torch.equal(first, weights(name))
    assert not torch.equal(first, weights(name, seed=1))


@pytest.mark.parametrize("name", TRAINED)
def test_every_method_trains_in_bf16(name):
    losses = [trained(name, steps=2, hardware=Hardware.choose("cpu", p))[1]["loss"] for p in ("bf16", "fp32")]
    assert losses[0] == pytest.approx(losses[1], rel=0.1)


@pytest.mark.parametrize("name", ["clp", "sensei", "sensr", "augment", "project", "shrink"])
def test_fair_methods_halve_the_flips(name):
    assert flips(model_of(name)) < flips(model_of("baseline")) / 2


@pytest.mark.parametrize("name", ["dann", "vada", "wda", "dann_swaps", "vada_swaps", "wda_swaps"])
def test_alignment_brings_the_domains_closer_than_its_control(name):
    data = biased_data(1)

    def distance(model):
        return energy_ratio(*(model.split_forward(x)[0] for x in (data.x[data.groups == 0], mirrored)))

    mirrored = data.swaps[data.groups[data.owners] == 0]
    assert distance(model_of(name)) < distance(model_of("control" + name[len(name.split("_")[0]) :])) / 2


@pytest.mark.parametrize(
    ("name", "zeros"),
    [
        *((name, {"weight": 0}) for name in WEIGHTED),
        ("groupdro", {"step_size": 0}),
        ("shrink", {"pairing": 0, "shrinkage": 0, "noise": 0}),
    ],
)
def test_zero_weight_is_exactly_plain_training(name, zeros):
    domains = getattr(method(name), "domains", None)
    plain = weights(method("control", domains=domains) if domains else "baseline")
    assert torch.equal(weights(method(name, **zeros)), plain)
    assert not torch.equal(weights(name), plain)


@pytest.mark.parametrize("name", TRAINED)
def test_unusable_rows_count_in_the_plain_loss_alone(name):
    chosen, data = method(name), biased_data()
    moved = replace(data, x=data.x + 5 * ~data.usable[:, None])
    model = Network([WIDTH, *chosen.hidden_widths(16), 2], torch.Generator().manual_seed(0))

    def beyond_plain(data):
        plain = method("control", domains=chosen.domains) if hasattr(chosen, "domains") else method("baseline")
        quiet = replace(chosen, noise=0) if hasattr(chosen, "noise") else chosen
        losses = [each.loss(model, whole_batch(each, data)).item() for each in (quiet, plain)]
        transform = chosen.transform(data)
        return losses[0] - losses[1], transform and transform(biased_data(1).x)

    torch.testing.assert_close(beyond_plain(moved), beyond_plain(data), atol=1e-5, rtol=0)


@pytest.mark.parametrize(
    ("name", "missing"),
    [
        *((name, "counterfactuals") for name in ("clp", "sensei", "augment", "project", "shrink")),
        *((name, "groups") for name in ("dann", "leace", "groupdro")),
        *((name, "unlabelled") for name in ("kernel", "importance")),
    ],
)
def test_a_method_names_the_data_that_it_lacks(name, missing):
    data = biased_data()
    empty = {field: getattr(data, field)[:0] for field in ("swaps", "owners", "swap_terms", "unlabelled")}
    with pytest.raises(GlifError, match=missing):
        trained(name, data=replace(data, groups=data.groups * 0, **empty))


def test_projection_removes_the_top_singular_direction_of_the_swaps():
    data = biased_data()
    x = data.x.numpy()
    top = np.linalg.svd((data.swaps - data.x[data.owners]).numpy())[2][0]
    np.testing.assert_allclose(method("project").transform(data)(data.x), x - np.outer(x @ top, top), atol=1e-4)


def test_shrinkage_is_the_inverse_root_of_the_families_covariance():
    data = biased_data()
    halves = (data.swaps - data.x[data.owners]).double().numpy() / 2
    expected = fractional_matrix_power(np.eye(WIDTH) + 30 * halves.T @ halves / len(halves), -0.5)
    np.testing.assert_allclose(method("shrink", shrinkage=30).transform(data).matrix, expected, atol=1e-5)


def test_leace_equals_its_closed_form_for_two_groups():
    data = biased_data()
    x, groups = data.x[data.usable], data.groups[data.usable]
    gap = x[groups == 1].mean(0) - x[groups == 0].mean(0)
    probe = torch.linalg.solve(x.T.cov(), gap)
    expected = x - torch.outer((x - x.mean(0)) @ probe, gap) / (gap @ probe)
    # The method shrinks its estimate of the covariance a little.
    torch.testing.assert_close(method("leace").transform(data)(x), expected, atol=0.1, rtol=0)


def test_leace_gives_the_swaps_of_each_term_one_mean():
    data = biased_data()
    terms = torch.arange(len(data.swaps)) % 3 * 2
    data = replace(data, swaps=data.swaps + normal(5, WIDTH)[terms], swap_terms=terms)
    erased = method("leace").transform(data)(data.swaps)
    for term in (0, 2, 4):
        torch.testing.assert_close(erased[terms == term].mean(0), data.swaps.mean(0), atol=1e-4, rtol=0)


@pytest.mark.parametrize("swaps", [normal(12, 100), normal(12, 1), torch.ones(12, 5)], ids=["wide", "thin", "constant"])
def test_leace_erases_where_the_covariance_has_no_inverse_or_no_shape(swaps):
    terms = torch.arange(12) % 2
    erased = method("leace").transform(replace(biased_data(), swaps=swaps, swap_terms=terms))(swaps)
    for term in (0, 1):
        torch.testing.assert_close(erased[terms == term].mean(0), swaps.mean(0), atol=1e-4, rtol=0)


def test_leace_leaves_most_directions_however_long_the_list():
    terms = torch.arange(2000) % 400
    data = replace(biased_data(), swaps=normal(2000, 100), swap_terms=terms)
    assert torch.linalg.matrix_rank(method("leace").transform(data)(data.swaps), rtol=1e-3) >= 50


def test_density_ratio_of_two_gaussians():
    shift, source = torch.tensor([0.8, -0.4]), normal(20000, 2)
    estimate = log_density_ratio(source, normal(5000, 2, seed=1) + shift, ridge=1e-6)
    assert (estimate - (source @ shift - shift @ shift / 2)).abs().mean() < 0.05


def test_importance_weights_favour_the_target_and_keep_the_classes_balanced():
    data = biased_data()
    ratios = whole_batch(method("importance"), replace(data, unlabelled=data.x[data.groups == 1])).state
    for label in (0, 1):
        rows = data.y == label
        assert ratios[rows].mean() == pytest.approx(1, abs=1e-5)
        assert ratios[rows & (data.groups == 1)].mean() > 1.3 * ratios[rows & (data.groups == 0)].mean()


def test_kernel_penalty_is_the_weighted_mean_over_source_and_target_pairs():
    chosen, data, model = method("kernel", bandwidth=0.5), biased_data(), model_of("baseline")
    chosen.loss(model, batch := whole_batch(chosen, data))
    source = data.x[data.usable]
    target = data.unlabelled[Draws(0, 0, CPU.device).integers(len(data.unlabelled), len(data.x) // 2)]
    fair = data.metric.project
    width = 0.5 * torch.cdist(fair(data.unlabelled), fair(data.unlabelled)).square().mean()
    kernel = (-torch.cdist(fair(source), fair(target)).square() / width).exp()
    gaps = (model(source)[:, None] - model(target)).square().mean(2)
    torch.testing.assert_close(batch.curves["kernel_penalty"], (kernel * gaps).sum() / kernel.sum(), atol=0, rtol=1e-3)


def test_groupdro_follows_exponentiated_gradient_ascent():
    data = biased_data()
    cells, rows, known = Cells(data), torch.arange(len(data.x)), data.groups >= 0
    cell = (2 * data.groups + data.y)[known]
    shares = cell.bincount() / len(cell)
    q = shares.clone()
    for step in range(3):
        losses = normal(len(rows), seed=step).abs() + (data.groups != data.y)
        found = cells.update(rows, losses, 0.5)
        q = q * torch.stack([0.5 * losses[known][cell == c].mean() for c in range(4)]).exp()
        q /= q.sum()
        torch.testing.assert_close(found[known], (q / shares)[cell])
        assert (found[~known] == 1).all()


def test_sinkhorn_divergence_matches_exact_transport():
    source, shift = normal(40, 3), torch.tensor([1.0, 2.0, 0.0])
    assert sinkhorn_divergence(source, source + shift, 0.5) == pytest.approx(float(shift @ shift) / 2, rel=0.03)
    target = 2 * normal(40, 3, seed=1) + shift
    costs = torch.cdist(source, target).square() / 2
    exact = float(costs[linear_sum_assignment(costs)].mean())
    assert sinkhorn_divergence(source, target, 0.1) == pytest.approx(exact, rel=0.1)
    with torch.no_grad():
        assert sinkhorn_divergence(source[:1], source[:1], 0.5) == pytest.approx(0, abs=1e-6)
        assert not torch.is_grad_enabled()


def test_the_discriminator_stays_stable_when_its_hidden_layer_has_grown():
    discriminator = Discriminator(torch.Generator().manual_seed(0)).requires_grad_(False)
    discriminator.hidden.first.weight.mul_(20)
    x = normal(64, 1) * normal(1, 768, seed=1) + 0.1 * normal(64, 768, seed=2)
    assert max(float(discriminator(x)) for _ in range(50)) <= math.log(2)


def test_reversal_turns_the_encoders_gradient_and_leaves_the_discriminators():
    def gradients(change):
        x, discriminator = normal(32, 768).requires_grad_(), Discriminator(torch.Generator().manual_seed(0))
        loss = discriminator(change(x))
        assert loss < math.log(2)
        return torch.autograd.grad(loss, [x, discriminator.hidden.first.weight])

    plain, turned = gradients(lambda x: x), gradients(lambda x: reversed_gradient(x, 0.3))
    torch.testing.assert_close(turned, (-0.3 * plain[0], plain[1]), atol=1e-9, rtol=1e-4)


@pytest.mark.parametrize(
    ("text", "veiled"),
    [
        ("A tall Elf, or a wood-elf?", "A tall x, or a x?"),
        ("orcs and orcish orchards", "x and x orchards"),
        ("an orca, a shelf", "an orca, a shelf"),
        ("the hill giant orc-elf  elf left", "the x left"),
        ("elf. Elf", "x. x"),
        ("", ""),
    ],
)
def test_veil_hides_stems_with_endings_and_merges_runs(text, veiled):
    stems = ["elf", "orc"]
    veil = Veil(["hill giant", "wood elf"], "x", stems, 3, lookalikes(stems, ["orc", "orca", "shelf"], 3))
    assert veil(text) == veiled


def test_a_common_word_is_hidden_only_if_it_is_very_near():
    ranked = ["near", *(f"rare{n}" for n in range(7)), "far", "rarest", "beyond"]
    assert worth_hiding(ranked, ["Near and far"], 10) == [*ranked[:8], "rarest"]


@pytest.fixture(scope="module")
def encoder():
    name = "sentence-transformers/all-MiniLM-L6-v2"
    return Encoder(name, revision=read_params()["encoding"]["revisions"][name], device="cpu", precision="fp32")


def stored(veil):
    return Veil(**json.loads(json.dumps(asdict(veil))))


def test_veil_hides_related_words_that_it_was_not_given(encoder):
    known = ["swedish", "kenyan", "peruvian", "hindu", "baptist", "korean"]
    vocabulary = Vocabulary(known, True, False, ["some text"], [], encoder)
    veil = stored(method("veil", placeholder="x").veil(vocabulary))
    for word in ("Kenyan", "Norwegian", "nigerian", "Peruvians"):
        assert veil(f"My {word} neighbour is a stupid liar.") == "My x neighbour is a stupid liar."
    assert not method("veil").by_construction(vocabulary)
    assert method("veil").by_construction(replace(vocabulary, complete=True))


def test_veil_collapses_word_pairs_without_replacing_a_word(encoder):
    scheme = GenderWordSwap()
    texts = ["he is a nurse", "she lost her keys", "they thanked him", "he paints, and his work sells"]
    pairs = [(text, scheme.swaps(text, [-1])[0]) for text in texts]
    vocabulary = Vocabulary(scheme.words(range(2)), False, True, texts, pairs, encoder)
    probes = ["he teaches law", "she teaches law", "my uncle teaches", "my aunt teaches", "he bakes bread"]
    before = encoder.encode(probes)
    veil = stored(method("veil").veil(vocabulary))
    after = veil.encoder(encoder).encode(map(veil, probes))

    def kept(first, second):
        return np.linalg.norm(after[first] - after[second]) / np.linalg.norm(before[first] - before[second])

    assert list(map(veil, probes)) == probes
    assert kept(0, 1) < 0.01
    assert kept(2, 3) < 0.9
    assert kept(0, 4) > 0.9
    np.testing.assert_array_equal(encoder.encode(probes), before)
    assert not method("veil").by_construction(vocabulary)
    assert method("veil").by_construction(replace(vocabulary, known=["he", "she", "his", "her"]))
