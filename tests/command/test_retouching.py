"""The library's curves, unsharp, denoise, deband and matte, and where overlay puts its picture."""
import numpy as np
import pytest
from conftest import assert_near, codes, ffmpeg_raw, floats, load, noise, planar, raw, save, shifted
from test_library import run


def gray(frames, *arguments, depth=8):
    frames = np.asarray(frames)
    layout, size = "gray" if depth == 8 else f"gray{depth}le", f"{frames.shape[-1]}x{frames.shape[-2]}"
    return codes(raw(planar(frames, depth=depth), layout, size, *arguments), depth).reshape(frames.shape)


def curve(*points):
    """The curve from -0.25 to 1.25, in steps of 1/64."""
    values = [f"-p{name}={value}" for name, value in zip(["black", "shadows", "middle", "highlights", "white"], points)]
    ramp = ["-e", "(floor(xy.x) - 16) / 64", "curves", "--size=97x1"]
    return floats(*ramp, *values, width=97)[0, :, 0]


def test_curves_goes_through_its_points_and_straight_on():
    got = curve(0.1, 0.2, 0.6, 0.7, 0.9)
    assert_near(got[::16], [0, 0.1, 0.2, 0.6, 0.7, 0.9, 1.1], 1e-6)
    # Half way, Hermite's cubic is the mean of its ends plus an eighth of the difference of its slopes.
    assert_near(got[56], 0.65 + (2 * 0.4 * 0.1 / 0.5 - 2 * 0.1 * 0.2 / 0.3) / 8, 1e-6)
    assert_near(curve(0, 0.25, 0.5, 0.75, 1), (np.arange(97) - 16) / 64, 1e-6)


def test_curves_does_not_overshoot():
    assert (np.diff(curve(0, 0.01, 0.02, 0.99, 1)) > -1e-6).all()
    assert_near(curve(0, 0.5, 0.5, 0.2, 1)[32:49], 0.5, 1e-6)


def test_curves_has_one_for_each_channel(picture):
    got = run("curves:black=0,1,0:shadows=0.25,0.75,0:middle=0.5,0.5,0:highlights=0.75,0.25,0:white=1,0,0")
    assert (got == picture * [1, -1, 0, 1] + [0, 255, 0, 0]).all()


@pytest.mark.parametrize("sigma, amount, threshold", [(1.2, 0.8, 0), (3, 2, 0.05), (1, -1, 0)])
def test_unsharp_matches_its_formula(sigma, amount, threshold):
    cv2 = pytest.importorskip("cv2")
    pixels = noise(30, 45).astype(float)
    side = 2 * int(np.ceil(3 * sigma)) + 1
    detail = pixels - cv2.GaussianBlur(pixels, (side, side), sigma, borderType=cv2.BORDER_REPLICATE)
    detail = np.sign(detail) * np.maximum(np.abs(detail) - 255 * threshold, 0)
    got = gray(pixels, f"unsharp:sigma={sigma}:amount={amount}:threshold={threshold}")
    assert_near(got, np.clip(pixels + amount * detail, 0, 255))


def test_denoise_matches_its_formula():
    before, now = frames = 100 + noise(2, 12, 19, top=40)
    taps = np.array([shifted(frame, x, y) for frame in (now, before) for x in (-1, 0, 1) for y in (-1, 0, 1)])
    limits = 255 * np.repeat([0.05, 0.1], 9)[:, None, None]
    wanted = np.average(taps, 0, np.maximum(1 - ((taps - now) / limits) ** 2, 0))
    assert_near(gray(frames, "denoise:spatial=0.05:temporal=0.1")[1], wanted)
    assert (gray(frames, "denoise:spatial=0:temporal=0") == frames).all()


def test_denoise_does_as_well_as_hqdn3d_on_a_moving_edge():
    x = np.arange(96)
    clean = np.array([np.tile(np.where(x > 20 + 5 * n, 180, 50) + x // 3, (64, 1)) for n in range(8)])
    noisy = np.round(clean + np.random.default_rng(1).normal(0, 4, clean.shape))
    theirs = codes(ffmpeg_raw(planar(noisy), "gray", "96x64", "-vf", "hqdn3d", "-pix_fmt", "gray")).reshape(clean.shape)
    ours = gray(noisy, "denoise") - clean
    assert ours.std() < min(2, (theirs - clean).std()) and np.abs(ours).max() < 16


def test_deband_smooths_steps_and_leaves_edges_and_flat_areas():
    true = np.tile(60 + np.arange(256) / 12, (400, 1))
    banded = 2 * np.round(true / 2)
    # The eye averages along a band.
    error = [np.abs(picture.mean(0) - true[0])[16:-16].max() for picture in (banded, gray(banded, "deband"))]
    assert error[0] > 0.9 and error[1] < 0.4
    edges = np.kron(20 * noise(6, 8, top=12), np.ones((20, 20), int))
    assert (gray(edges, "deband") == edges).all()


@pytest.mark.parametrize("name", ["unsharp", "denoise", "deband"])
def test_hidden_colour_stays_hidden(name):
    pixels = np.full((20, 30, 4), [100, 150, 200, 255])
    pixels[:, 15:] = [102, 148, 198, 0] if name != "unsharp" else [255, 0, 0, 0]
    save("in.png", pixels)
    got = run(name)
    assert (got[:, :15] == pixels[:, :15]).all() and (got[..., 3] == pixels[..., 3]).all()


@pytest.mark.parametrize("choke, feather, keep", [(0, 0, None), (2, 0, None), (1, 2, None), (0, 1, (5, 0, 20, 14))])
def test_matte_erodes_and_softens(choke, feather, keep):
    cv2 = pytest.importorskip("cv2")
    pixels = noise(24, 40, 4)
    pixels[..., 3] = np.kron(noise(3, 5, top=4) * 85, np.ones((8, 8), int))
    save("in.png", pixels)
    left, top, width, height = keep or (0, 0, 40, 24)
    alpha = np.zeros((24, 40))
    alpha[top : top + height, left : left + width] = pixels[top : top + height, left : left + width, 3]
    alpha = cv2.erode(alpha, np.ones([2 * (choke + feather) + 1] * 2))
    triangle = (feather + 1 - np.abs(np.arange(-feather, feather + 1))) / (feather + 1) ** 2
    alpha = cv2.sepFilter2D(alpha, -1, triangle, triangle, borderType=cv2.BORDER_REPLICATE)
    got = run("matte", f"choke={choke}", f"feather={feather}", "keep={},{},{},{}".format(*keep or [0] * 4))
    assert_near(got[..., 3], alpha)
    assert (got[..., :3] == pixels[..., :3]).all() and (got[..., 3] <= pixels[..., 3]).all()


@pytest.mark.parametrize(
    "anchor, left, top",
    [("top_left", 2, 1), ("top_right", 30, 1), ("bottom_left", 2, 6), ("bottom_right", 30, 6), ("center", 18, 4)],
)
def test_overlay_has_anchors(picture, anchor, left, top):
    logo = load(save("logo.png", noise(4, 5, 3)))
    picture[top : top + 4, left : left + 5] = logo
    assert (run("overlay", f"anchor={anchor}", "position=2,1", options=["-t", "top=logo.png"]) == picture).all()


def test_overlay_can_go_underneath(picture):
    back = load(save("back.png", noise(11, 37, 3, seed=2)))
    alpha = picture[..., 3:] / 255
    got = run("overlay", "under=true", options=["-t", "top=back.png"])
    assert_near(got[..., :3], (picture * alpha + back * (1 - alpha))[..., :3])
    assert (got[..., 3] == 255).all()
