"""Each loss against the paper's equations, written plainly."""

import numpy as np
import pytest
from scipy import ndimage, special
from skimage.metrics import structural_similarity

torch = pytest.importorskip("torch", reason="needs the train extra")

from tongueseg.nn.losses import TERMS, HybridLoss
from tongueseg.nn.network import Outputs


def plain_bce(p, g):
    return -np.mean(g * np.log(p) + (1 - g) * np.log(1 - p))


def plain_f1(p, g):
    precision, recall = (p * g).sum() / p.sum(), (p * g).sum() / g.sum()
    return 1 - 2 * precision * recall / (precision + recall)


def plain_bf1(p, g):
    scores = []
    for pair in ((p, g), (1 - p, 1 - g)):
        p_edge, g_edge = (ndimage.maximum_filter(1 - m, 3) - (1 - m) for m in pair)
        precision = (p_edge * ndimage.maximum_filter(g_edge, 5)).sum() / p_edge.sum()
        recall = (g_edge * ndimage.maximum_filter(p_edge, 5)).sum() / g_edge.sum()
        scores.append(2 * precision * recall / (precision + recall))
    return 1 - np.mean(scores)


def plain_ssim(p, g):
    # scikit-image leaves out a rim of 5 pixels, so padding by 5 gives the zero-padded mean.
    options = {"gaussian_weights": True, "use_sample_covariance": False, "data_range": 1}
    return 1 - structural_similarity(np.pad(p, 5), np.pad(g, 5), **options)


PLAIN = {"bce": plain_bce, "f1": plain_f1, "bf1": plain_bf1, "ssim": plain_ssim}


def batch(seed, shape=(60, 84)):
    fields = ndimage.gaussian_filter(
        np.random.default_rng(seed).normal(0, 40, (2, 3, *shape)), 4, axes=(2, 3)
    )
    return fields[0] + fields[1], (fields[0] > 0).astype(float)


def tensor(maps):
    return torch.tensor(maps[:, None], dtype=torch.float32)


@pytest.mark.parametrize("term", TERMS)
@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_the_plain_equations(term, seed):
    logits, truth = batch(seed)
    expected = np.mean(
        [PLAIN[term](*pair) for pair in zip(special.expit(logits), truth, strict=True)]
    )
    smoothing = {"f1": 2e-4, "bf1": 2e-3}.get(term, 1e-5)
    assert TERMS[term](tensor(logits), tensor(truth)).item() == pytest.approx(
        expected, abs=smoothing
    )


@pytest.mark.parametrize("term", TERMS)
def test_a_right_answer_costs_nothing_even_if_empty(term):
    truth = tensor(batch(0)[1])
    truth[0] = 0
    assert TERMS[term](60 * truth - 30, truth).item() == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
@pytest.mark.parametrize("label", [0.0, 1.0])
@pytest.mark.parametrize("level", [-200.0, 0.0, 200.0])
def test_finite_on_plain_masks_in_any_precision(dtype, label, level):
    logits = torch.full((2, 1, 32, 32), level, dtype=dtype, requires_grad=True)
    with torch.autocast("cpu", enabled=dtype != torch.float32):
        loss = HybridLoss()(Outputs(logits, (logits,), (logits,)), torch.full(logits.shape, label))
    loss.backward()
    assert loss.isfinite()
    assert logits.grad.isfinite().all()


def test_the_hybrid_is_the_sum_over_outputs():
    (final, truth), side = map(tensor, batch(0)), tensor(batch(1)[0])
    expected = sum(TERMS[term](final, truth) for term in ("bce", "f1", "bf1", "ssim"))
    expected += 3 * sum(TERMS[term](side, truth) for term in ("bce", "f1", "bf1"))
    torch.testing.assert_close(HybridLoss()(Outputs(final, (side,) * 3), truth), expected)
