import numpy as np
import pytest
from conftest import assert_near, codes, ffmpeg_raw, floats, load, noise, planar, raw, save, shdc, shifted
from PIL import Image
from test_formats import random_frame, yuv_noise


def run(name, *parameters, options=()):
    shdc("run", name, *[f"-p{each}" for each in parameters], *options, "-i", "in.png", "-o", "out.png")
    return load("out.png")


def histeq(pixels, *options):
    return codes(raw(planar(pixels), "gray", f"{pixels.shape[-1]}x{pixels.shape[-2]}", "histeq", *options))


@pytest.mark.parametrize(
    "pixels",
    [
        np.array([[10, 10, 10, 10, 20, 20, 30, 40]]),
        np.array([range(7)]),
        np.full((3, 3), 77),
        noise(201, 333) ** 2 // 700,
        *[noise(seed, 3 * seed, top=5 * seed, seed=seed) for seed in range(1, 25)],
    ],
)
def test_histeq_is_opencvs(pixels, backend):
    cv2 = pytest.importorskip("cv2")
    assert (histeq(pixels, backend) == cv2.equalizeHist(pixels.astype(np.uint8)).ravel()).all()


def test_histeq_keeps_to_the_range_and_leaves_chroma():
    y, cb, cr = yuv_noise(40, 20, 420, 10)
    y = 300 + y // 8
    got = codes(raw(planar(y, cb, cr, depth=10), "yuv420p10le", "40x20", "histeq"), 10)
    running = np.cumsum(np.bincount(y.ravel()))
    assert_near(got[:800], 64 + 876 * (running[y.ravel()] - running[y.min()]) / (800 - running[y.min()]))
    assert (got[800:] == np.concatenate([cb, cr]).ravel()).all()


def test_histeq_takes_luma_outside_its_range_as_the_ends():
    got = raw(planar([0, 50, 100, 150, 200, 255]), "gray", "6x1", "-e", "pixel.rgb * 2 - 0.5", "histeq")
    assert_near(codes(got), [0, 0, 255 / 4, 255 / 2, 255, 255])


def test_histeq_has_strength_and_smoothing():
    frames = np.array([[[0, 100, 200]], [[0, 50, 100]]])
    assert_near(histeq(frames[0], "-p", "strength=0.25"), [0, 107, 213.75])
    # The first frame's curve takes 50 to 0 and 100 to 127.5.
    assert_near(histeq(frames, "-p", "smoothing=0.75")[3:], [0, 127.5 / 4, 255 / 4 + 127.5 * 0.75])


@pytest.mark.parametrize(
    "color, similarity, blend", [("00FF00", 0.3, 0.2), ("3C8C32", 0.15, 0.05), ("0000FF", 0.41, 0)]
)
def test_colorkey_is_ffmpegs(color, similarity, blend):
    frame = planar(np.dstack([noise(64, 64, 3), np.full((64, 64), 255)]))
    wanted = ffmpeg_raw(frame, "rgba", "64x64", "-vf", f"colorkey=0x{color}:{similarity}:{blend}", "-pix_fmt", "rgba")
    got = raw(frame, "rgba", "64x64", "colorkey", f"-pcolor=#{color}", f"-psimilarity={similarity}", f"-pblend={blend}")
    assert_near(codes(got), codes(wanted), 1)


def test_colorkey_has_a_background_a_matte_and_despill():
    save("in.png", np.array([[(0, 255, 0, 255), (100, 200, 100, 255), (200, 50, 90, 255), (200, 50, 90, 51)]]))
    alpha = np.array([0, (np.sqrt(100**2 + 55**2 + 100**2) / 255 / np.sqrt(3) - 0.3) / 0.1, 1, 0.2])
    assert_near(run("colorkey", "matte=true")[0, :, 0], 255 * alpha)
    assert run("colorkey", "despill=1")[0, 1:3, :3].tolist() == [[100, 100, 100], [200, 50, 90]]
    assert run("colorkey", "despill=1", "color=#0000FF")[0, 0, :3].tolist() == [0, 255, 0]
    # A taller background shows its middle.
    save("back.png", np.array([[(9, 9, 9)] * 4, [(10, 20, 250)] * 4, [(9, 9, 9)] * 4]))
    got = run("colorkey", options=["-t", "background=back.png"])[0]
    assert_near(got[:, :3], load("in.png")[0, :, :3] * alpha[:, None] + np.outer(1 - alpha, [10, 20, 250]))
    assert (got[:, 3] == 255).all()


def test_chromakey_matches_its_formula(picture):
    def chroma(rgb):
        luma = rgb @ [0.2126, 0.7152, 0.0722]
        both = np.stack([(rgb[..., 2] - luma) / 1.8556, (rgb[..., 0] - luma) / 1.5748], -1)
        return both / np.maximum(rgb.max(-1, keepdims=True), 0.15)

    key = chroma(np.array([0.2, 0.8, 0.4]))
    distance = np.linalg.norm(chroma(picture[..., :3] / 255) - key, axis=-1) / np.linalg.norm(key)
    got = run("chromakey", "color=0.2,0.8,0.4", "similarity=0.4", "blend=0.5")
    assert_near(got[..., 3], picture[..., 3] * np.clip((distance - 0.4) / 0.5, 0, 1))


def test_chromakey_removes_a_shaded_noisy_screen_that_colorkey_cannot():
    shade = np.linspace(0.3, 1.3, 64)[:, None]
    rows = [(40, 180, 60), (220, 170, 140), (128, 128, 128), (40, 50, 90), (200, 200, 40), (60, 70, 60)]
    save("in.png", np.clip(np.array(rows)[:, None] * shade + noise(6, 64, 3, top=9) - 4, 0, 255))
    alpha = run("chromakey", "color=#28B43C")[..., 3]
    assert (alpha[0] == 0).all() and (alpha[1:] == 255).all()
    alpha = run("colorkey", "color=#28B43C")[..., 3]
    assert not ((alpha[0] == 0).all() and (alpha[1:] == 255).all())


@pytest.mark.parametrize("layout", ["yuv420p", "nv12", "rgba", "yuv444p10le", "gray"])
@pytest.mark.parametrize(
    "mode, filters",
    [
        ("transpose", "transpose=cclock_flip"),
        ("cw", "transpose=clock"),
        ("ccw", "transpose=cclock"),
        ("anti", "transpose=clock_flip"),
        ("180", "hflip,vflip"),
        ("hflip", "hflip"),
        ("vflip", "vflip"),
    ],
)
def test_transpose_is_ffmpegs(layout, mode, filters):
    for width, height in [(150, 70), (37, 21)]:
        frame, size = random_frame(layout, width, height), f"{width}x{height}"
        assert raw(frame, layout, size, "transpose", "-p", "mode=" + mode) == ffmpeg_raw(
            frame, layout, size, "-vf", filters
        )


def test_a_quarter_turn_of_422_gives_444():
    got = raw(planar(range(6), [64, 80, 96], [128] * 3), "yuv422p", "6x1", "transpose", "-p", "mode=ccw")
    assert codes(got).reshape(3, 6).tolist() == [[5, 4, 3, 2, 1, 0], [96, 96, 88, 80, 72, 64], [128] * 6]


def test_packed_422_is_mirrored_without_loss():
    frame = random_frame("uyvy422", 38, 3)
    assert raw(frame, "uyvy422", "38x3", "transpose", "transpose", "-p", "mode=hflip") == frame


def test_resite_moves_chroma_to_where_the_tag_says():
    cb = np.tile(32 + 16 * np.arange(8), (8, 1))  # 32 + 8x at the left-sited x = 0, 2, 4...
    frame = planar(np.zeros(256), cb, cb)
    assert (codes(raw(frame, "yuv420p", "16x16", "transpose"))[256:320] == cb.T.ravel()).all()
    resited = codes(raw(frame, "yuv420p", "16x16", "transpose", "-p", "resite=true"))[256:320].reshape(8, 8)
    assert (resited[1:6] == cb.T[1:6] + 4).all()  # rows of chroma lie at y = 0.5, 2.5...


def test_levels(picture):
    got = run("levels", "black=0.1", "white=0.8,0.9,1", "gamma=2", "out_white=0.5")
    assert_near(got[..., :3], 127.5 * np.clip((picture[..., :3] / 255 - 0.1) / [0.7, 0.8, 0.9], 0, 1) ** 0.5)


def test_sharpen(picture):
    picture[..., 3] = 99
    save("in.png", picture)
    around = sum(shifted(picture, x, y) for x, y in [(1, 0), (-1, 0), (0, 1), (0, -1)])
    assert_near(run("sharpen", "amount=0.3")[..., :3], np.clip(picture + 0.3 * (4 * picture - around), 0, 255)[..., :3])


def test_sharpen_counts_a_fainter_neighbour_less():
    save("in.png", np.array([[(40, 40, 40, 50), (100, 100, 100, 200), (120, 120, 120, 255)]]))
    assert run("sharpen", "amount=1")[0, 1].tolist() == [100 + 60 // 4 - 20] * 3 + [200]


@pytest.mark.parametrize(
    "command",
    [
        ["sharpen"],
        ["histeq"],
        ["gaussian_blur"],
        ["resize", "-pwidth=50"],
        ["overlay", "-t", "top=in.png", "-pposition=3,1"],
        ["colorkey", "-t", "background=small.png"],
        ["chromakey", "-t", "background=small.png"],
    ],
    ids=lambda command: command[0],
)
def test_hidden_colour_never_shows(picture, command):
    picture[..., 3] *= noise(11, 37, top=2)
    results = []
    for hidden in [(255, 0, 0), (0, 40, 255)]:
        picture[picture[..., 3] == 0, :3] = hidden
        save("in.png", picture)
        save("small.png", picture[:4, :9])
        got = run(command[0], options=command[1:])
        results.append(got * (got[..., 3:] > 0))
    assert results[0].any() and (results[0] == results[1]).all()


def test_a_background_is_scaled_bilinearly():
    save("in.png", np.full((12, 20, 3), [0, 255, 0]))
    back = noise(3, 5)
    wanted = Image.fromarray(back.astype(np.float32)).resize((20, 12), Image.BILINEAR)
    assert_near(run("colorkey", options=["-t", "background=" + save("back.png", back)])[..., 0], np.asarray(wanted))


@pytest.mark.parametrize(
    "name, parameter, outside, nearest",
    [
        ("gaussian_blur", "sigma", -1, 0),
        ("levels", "gamma", 0, 0.1),
        ("levels", "gamma", -2, 0.1),
        ("overlay", "opacity", 3, 1),
        ("overlay", "opacity", -1, 0),
        ("colorkey", "despill", 4, 1),
        ("colorkey", "blend", -1, 0),
        ("histeq", "smoothing", 5, 1),
        ("histeq", "smoothing", -1, 0),
        ("resize", "width", -5, 0),
        ("rgb_to_yuv", "bits", 0, 8),
        ("yuv_to_rgb", "bits", 32, 16),
    ],
)
def test_a_value_with_no_meaning_acts_as_the_nearest_that_has_one(name, parameter, outside, nearest):
    frames = planar(noise(8, 8, 4), noise(8, 8, 4, seed=2) // 2)
    more = ["-t", "top=" + save("top.png", noise(8, 8, 4, seed=3))] if name == "overlay" else []
    got, wanted = [raw(frames, "rgba", "8x8", name, f"-p{parameter}={value}", *more) for value in [outside, nearest]]
    assert got == wanted


@pytest.mark.parametrize("sigma, bound", [(0, 0.51), (0.7, 0.51), (4, 0.6), (50, 0.6)])  # the wide ones shrink first
def test_gaussian_blur_weighs_colour_by_alpha(picture, sigma, bound):
    offsets = np.arange(-np.ceil(3 * sigma), np.ceil(3 * sigma) + 1).astype(int)
    weights = np.exp(-(offsets**2) / max(2 * sigma**2, 1e-9))
    blurred = np.dstack([picture[..., :3] * picture[..., 3:], picture[..., 3]])
    for x, y in [(0, 1), (1, 0)]:
        blurred = sum(w * shifted(blurred, n * x, n * y) for n, w in zip(offsets, weights / weights.sum()))
    got = run("gaussian_blur", f"sigma={sigma}")
    assert_near(got, np.dstack([blurred[..., :3] / np.maximum(blurred[..., 3:], 1e-9), blurred[..., 3]]), bound)


@pytest.mark.parametrize("kernel, peer", [("bicubic", Image.BICUBIC), ("lanczos", Image.LANCZOS)])
@pytest.mark.parametrize("width, height", [(250, 131), (31, 17), (90, 60), (20, 100)])
def test_resize_is_pillows_away_from_the_edges(kernel, peer, width, height):
    gray = noise(60, 90)
    got = floats(
        "resize", "-p", "kernel=" + kernel, "--size", f"{width}x{height}", "-i", save("in.png", gray), width=width
    )
    wanted = np.asarray(Image.fromarray(gray.astype(np.float32)).resize((width, height), peer))
    assert_near(255 * got[8:-8, 8:-8, 0], wanted[8:-8, 8:-8], 0.05)


@pytest.mark.parametrize("before, after", [(7680, 3000), (1920, 1920), (1366, 1920), (30000, 7)])
@pytest.mark.parametrize("size", ["{}x1", "1x{}"])
def test_resize_is_within_a_code_at_16_bits(before, after, size):
    samples = 65535 * noise(before, top=2)
    widening = max(before / after, 1)
    centres = (np.arange(after)[:, None] + 0.5) * before / after - 0.5
    taps = np.floor(centres).astype(int) + np.arange(-2 * int(widening) - 2, 2 * int(widening) + 3)
    x = np.abs(taps - centres) / widening
    weights = np.where(
        x < 1, 1.5 * x**3 - 2.5 * x**2 + 1, np.where(x < 2, -0.5 * x**3 + 2.5 * x**2 - 4 * x + 2, 0)
    )
    wanted = np.average(samples[np.clip(taps, 0, before - 1)], 1, weights)
    got = raw(planar(samples, depth=16), "gray16le", size.format(before), "resize", "--size", size.format(after))
    assert_near(codes(got, 16), np.clip(wanted, 0, 65535), 1)


def test_resize_keeps_the_shape_if_given_one_side(picture):
    assert run("resize", "height=33").shape == (33, 111, 4)
    assert run("resize", "width=74").shape == (22, 74, 4)


def test_overlay(picture):
    top = noise(4, 5, 4, seed=3)
    got = run("overlay", "position=34,-1", "opacity=0.5", options=["-t", "top=" + save("top.png", top)])
    front, back = top[1:, :3], picture[:3, 34:]
    a, b = front[..., 3:] / 510, back[..., 3:] / 255 * (1 - front[..., 3:] / 510)
    assert_near(got[:3, 34:], np.dstack([(front[..., :3] * a + back[..., :3] * b) / (a + b), 255 * (a + b)]))
    assert (got[3:] == picture[3:]).all() and (got[:, :34] == picture[:, :34]).all()


def test_srgb_curves():
    ramp = np.arange(256)[None] / 255
    light = floats("srgb_to_linear", "-i", save("in.png", np.arange(256)[None]), width=256)[..., 0]
    assert_near(light, np.where(ramp <= 0.04045, ramp / 12.92, ((ramp + 0.055) / 1.055) ** 2.4), 1e-6)
    assert (run("srgb_to_linear", options=["linear_to_srgb"]) == load("in.png")).all()
