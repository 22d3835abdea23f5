"""Drawn shapes and colours, against geometry and scikit-image."""

import cv2
import numpy as np
import pytest
from skimage.color import rgb2lab
from skimage.feature import graycomatrix, graycoprops

import tongueseg
from tongueseg.measurement import texture
from tongueseg.measurement.columns import COLUMNS

Y, X = np.mgrid[-300:300, -300:300] + 0.5
PINK, GREY = (200, 110, 120), (90, 90, 90)
# colour-science's "ColorChecker24 - After November 2014", in sRGB.
CHART = np.frombuffer(
    bytes.fromhex(
        "744f41 c5907f 5b789b 5b6c40 837faf 5fbdac e07c30 455aa7 c5505f 5d3a68 9cbb3a e3a127"
        "283e91 3d9346 b23639 ecc80f bf4f92 0085a5 f1f2eb c9cac9 a1a3a3 797979 535455 323232"
    ),
    np.uint8,
)


def oval(width, length, degrees=0, taper=0):
    """Turned clockwise. With a taper, it is narrower towards its tip."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    across, along = (X * cos + Y * sin) / width * 2, (Y * cos - X * sin) / length * 2
    return (across / np.maximum(1 - taper * along, 0.01)) ** 2 + along**2 < 1


def painted(*layers):
    pixels = np.full((*X.shape, 3), GREY, np.uint8)
    for where, colour in layers:
        pixels[where] = colour
    return pixels


def measured(mask, *layers, **options):
    return tongueseg.measure(painted((mask, PINK), *layers), mask, **options)


def lab(figures, part="tongue"):
    return [figures[f"{part}_{axis}"] for axis in "Lab"]


def near(colour, within=0.1):
    return pytest.approx(rgb2lab(np.uint8(colour)).tolist(), abs=within)


@pytest.mark.parametrize("degrees", [0, 10, -35, 70, 90])
def test_an_ellipse(degrees):
    mask = oval(200, 300, degrees)
    figures = measured(mask, pixels_per_mm=5)
    assert list(figures) == list(COLUMNS)
    assert figures["area_px"] == mask.sum()
    assert (figures["angle"] - degrees + 90) % 180 == pytest.approx(90, abs=1)
    perimeter = np.pi * (3 * 250 - np.sqrt(450 * 550))
    expected = {"length_px": 300, "width_px": 200, "length_mm": 60, "area_mm2": np.pi * 20 * 30}
    expected |= {"convexity": 1, "symmetry": 1, "roundness": 4 * np.pi**2 * 15000 / perimeter**2}
    assert {name: figures[name] for name in expected} == pytest.approx(expected, rel=0.01)
    assert (figures["waviness"] < 0.002, figures["coating_share"], figures["coating_L"]) == (
        1,
        0,
        None,
    )


def test_a_disc_is_taken_as_upright_unless_told():
    assert [measured(oval(300, 300))[name] for name in ("angle", "angle_source")] == [0, "assumed"]
    told = measured(oval(200, 300), angle=450)
    assert (told["angle"], told["angle_source"], told["length_px"]) == (90, "given", 200)


def test_a_wavy_edge():
    mask = np.hypot(X, Y) < 200 + 4 * np.sin(20 * np.arctan2(Y, X))
    assert measured(mask)["waviness"] == pytest.approx(4 / 2**0.5 / mask.sum() ** 0.5, rel=0.15)


@pytest.mark.parametrize("seed", range(8))
def test_colour_leaves_out_the_edge_and_highlights(seed):
    colour, mask = np.random.default_rng(seed).integers(20, 225, 3), oval(260, 300)
    glints = (np.hypot(X - 30, Y) < 14) | (np.hypot(X + 40, Y - 50) < 3)
    figures = tongueseg.measure(painted((oval(256, 296), colour), (glints, 255)), mask)
    assert lab(figures) == near(colour)
    assert [figures[f"tongue_{c}"] for c in ("red", "green", "blue")] == pytest.approx(
        colour, abs=0.6
    )
    _, a, b = rgb2lab(np.uint8(colour))
    assert figures["tongue_hue"] == pytest.approx(np.degrees(np.arctan2(b, a)), abs=0.5)
    assert figures["tongue_L_sd"] < 0.3


@pytest.mark.parametrize("turns", range(4))
def test_zones_follow_the_tongue(turns):
    mask = oval(220, 330, taper=0.3)
    colours = {"tip": (220, 60, 70), "root": (150, 140, 90), "left": (170, 90, 170), "centre": PINK}
    places = {"left": X > 30, "tip": Y > 85, "root": Y < -70}
    pixels = painted((mask, PINK), *((mask & places[zone], colours[zone]) for zone in places))
    pixels, mask = np.rot90(pixels, turns), np.rot90(mask, turns)
    figures = tongueseg.measure(pixels, mask)
    for zone in ("tip", "root"):
        assert lab(figures, zone) == near(colours[zone])
    assert figures["left_b"] < figures["right_b"] - 20
    assert tongueseg.measure(pixels, mask, mirrored=True)["right_b"] == figures["left_b"]


def test_zone_proportions_can_be_set():
    figures = measured((abs(X) < 100) & (abs(Y) < 150), zones=tongueseg.Zones(0.1, 0.4, 0.25))
    shares = [figures[f"{zone}_share"] for zone in ("tip", "root", "left", "right", "centre")]
    assert shares == pytest.approx([0.1, 0.4, 0.125, 0.125, 0.25], abs=0.01)


@pytest.mark.parametrize("colour", [(215, 200, 195), (200, 175, 100), (60, 52, 50)])
@pytest.mark.parametrize("share", [0.25, 0.64])
def test_a_coating(colour, share):
    figures = measured(oval(260, 300), (oval(260 * share**0.5, 300 * share**0.5), colour))
    # The part of a black coat that lies at the root may be shadow.
    assert figures["coating_share"] == pytest.approx(share, abs=0.04)
    assert (lab(figures, "coating"), lab(figures, "body")) == (near(colour, 1.5), near(PINK, 1.5))


def test_shadow_and_noise_are_not_coating():
    shading = np.linspace(0.5, 1, 600)[:, None, None]
    noise = np.random.default_rng(0).normal(0, 8, (600, 600, 3))
    pixels = (painted((oval(400, 500), PINK)) * shading + noise).clip(0, 255).astype(np.uint8)
    assert tongueseg.measure(pixels, oval(400, 500))["coating_share"] == 0


def test_texture_agrees_with_scikit_image():
    noise = np.random.default_rng(0).uniform(0, 100, (60, 70)).astype(np.float32)
    levels = texture.grey_levels(noise)
    pairs = sum(
        graycomatrix(levels, [np.hypot(y, x)], [np.arctan2(y, x)], texture.LEVELS, symmetric=True)
        for y, x in texture.OFFSETS
    )
    expected = {name: graycoprops(pairs, name).item() for name in texture.PROPERTIES}
    assert texture.texture_of(levels, np.ones(levels.shape, bool)) == pytest.approx(expected)


def test_a_cast_is_undone_by_a_card_or_a_chart():
    pixels = painted((oval(200, 260), PINK))
    pixels[:120, :180] = cv2.resize(
        CHART.reshape(4, 6, 3), (180, 120), interpolation=cv2.INTER_NEAREST
    )
    linear = ((pixels / 255 + 0.055) / 1.055) ** 2.4 * (0.9, 0.7, 0.5)
    cast = np.rint(255 * (1.055 * linear ** (1 / 2.4) - 0.055)).astype(np.uint8)
    card = tongueseg.GreyCard((500, 0, 600, 100), lightness=rgb2lab(np.uint8(GREY))[0])
    for reference in (card, tongueseg.ColourChart((15, 15, 165, 15, 165, 105, 15, 105))):
        figures = tongueseg.measure(cast, oval(200, 260), reference=reference)
        assert (lab(figures), figures["correction_delta_e"] < 0.6) == (near(PINK, 0.8), True)
    perfect = tongueseg.measure(pixels, oval(200, 260), reference=reference)
    assert lab(perfect) == near(PINK, 0.2)
    backwards = tongueseg.ColourChart((165, 105, 15, 105, 15, 15, 165, 15))
    with pytest.raises(tongueseg.MeasureError, match="not where it was said"):
        tongueseg.measure(cast, oval(200, 260), reference=backwards)


def test_masks_of_every_kind_and_unusable_ones(put, drawing, truth):
    expected, specked = tongueseg.measure(drawing, truth), truth.copy()
    specked[:3, :3] = True
    for mask in (truth * np.uint8(255), truth * 1.0, put("mask.png", truth), specked):
        assert tongueseg.measure(drawing, mask) == expected
    for mask, cause in ((truth & False, "no tongue"), (truth.T, "576x768, but")):
        with pytest.raises(tongueseg.MeasureError, match=cause):
            tongueseg.measure(drawing, mask)


@pytest.mark.parametrize("seed", range(25))
def test_any_mask_gives_finite_figures_or_a_clear_error(seed, drawing):
    rng = np.random.default_rng(seed)
    noise = cv2.resize(rng.random(rng.integers(1, 40, 2)), (768, 576))
    try:
        figures = tongueseg.measure(drawing, noise > rng.choice([-1, 0.3, 0.7, 0.95]))
    except tongueseg.MeasureError as error:
        assert "mask" in str(error)
    else:
        assert np.isfinite([v for v in figures.values() if isinstance(v, float)]).all()


@pytest.mark.parametrize(("colour", "share"), [((215, 200, 195), 1), ((235, 150, 155), 0)])
def test_an_even_coat_is_a_coat_and_a_brightly_lit_tongue_is_bare(colour, share):
    assert measured(oval(260, 300), (oval(260, 300), colour))["coating_share"] == share


def test_the_shadowed_root_is_neither_coating_nor_body():
    root = oval(260, 300) & (Y < -100)
    figures = measured(oval(260, 300), (root, (60, 35, 38)), angle=0)
    assert figures["unknown_share"] == pytest.approx(root.sum() / oval(260, 300).sum(), abs=0.02)
    assert (figures["coating_share"], lab(figures, "body")) == (0, near(PINK, 1))
