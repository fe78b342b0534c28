"""Filters that suit any space work on the planes of YUV. Each is compared with its formula in doubles."""
import numpy as np
import pytest
from conftest import assert_near, codes, noise, planar, raw, shifted, write

SITES = {"left": (0.5, 1), "center": (1, 1), "topleft": (0.5, 0.5)}  # in pixels, from the corner of a block


def filtered(plane, centres, kernel, reach):
    """Along the rows, with the edges repeated. Gives the rows as columns."""
    taps = np.floor(centres)[:, None].astype(int) + np.arange(-int(reach) - 1, int(reach) + 3)
    weights = kernel(np.abs(taps - centres[:, None]))
    return (plane[:, np.clip(taps, 0, plane.shape[1] - 1)] * (weights / weights.sum(1, keepdims=True))).sum(2).T


def gaussian(plane, sigma):
    for _ in range(2):
        plane = filtered(plane, np.arange(plane.shape[1]), lambda x: np.exp(-(x**2) / (2 * sigma**2)), 6 * sigma)
    return plane


def cubic(x):
    return np.where(x < 1, 1.5 * x**3 - 2.5 * x**2 + 1, -0.5 * x**3 + 2.5 * x**2 - 4 * x + 2) * (x < 2)


def lanczos(x):
    return np.sinc(x) * np.sinc(x / 3) * (x < 3)


def resized(plane, kernel, before, after, steps=(1, 1), sites=(0.5, 0.5), new_steps=None, new_sites=None):
    """`before` and `after` are the picture's sizes. A plane has a sample at a site within every few pixels."""
    for old, new, step, site, new_step, new_site in zip(
        before, after, steps, sites, new_steps or steps, new_sites or sites
    ):
        pixels = (np.arange(-(-new // new_step)) * new_step + new_site) * old / new
        widening = max(old / new * new_step / step, 1)
        plane = filtered(plane, (pixels - site) / step, lambda x: kernel(x / widening), 3 * widening)
    return plane


def video(width, height, top=256):
    half = (height + 1) // 2, (width + 1) // 2
    return noise(height, width, top=top), noise(*half, top=top, seed=2), noise(*half, top=top, seed=3)


def flat(planes, largest=255):
    return np.clip(np.concatenate([plane.ravel() for plane in planes]), 0, largest)


@pytest.mark.parametrize("siting", SITES)
@pytest.mark.parametrize("name, kernel", [("bicubic", cubic), ("lanczos", lanczos)])
@pytest.mark.parametrize("after", [(100, 40), (333, 91), (21, 150), (150, 7), (151, 61)])
def test_resize_keeps_chroma_at_its_siting(after, name, kernel, siting, backend):
    before = (151, 61)
    y, cb, cr = video(*before)
    options = "-pkernel=" + name, "--size={}x{}".format(*after), "--siting=" + siting, backend
    got = codes(raw(planar(y, cb, cr), "yuv420p", "151x61", "resize", *options))
    chroma = [resized(plane, kernel, before, after, (2, 2), SITES[siting]) for plane in (cb, cr)]
    assert_near(got, flat([resized(y, kernel, before, after), *chroma]))


@pytest.mark.parametrize(
    "layout, steps, sites", [("yuv444p10le", (1, 1), (0.5, 0.5)), ("yuv422p10le", (2, 1), (0.5, 0.5))]
)
def test_resize_scales_chroma_once_and_rounds_once(layout, steps, sites):
    y, cb, cr = video(64, 48)
    got = codes(raw(planar(y, cb, cr), "yuv420p", "64x48", "resize", "--size=40x30", "--out-format", layout), 10)
    chroma = [resized(plane, cubic, (64, 48), (40, 30), (2, 2), SITES["left"], steps, sites) for plane in (cb, cr)]
    assert_near(got, flat([4 * plane for plane in (resized(y, cubic, (64, 48), (40, 30)), *chroma)], 1023))


@pytest.mark.parametrize("layout", ["nv12", "yuv420p"])
def test_a_chain_of_them_is_not_rounded_in_between(layout):
    planes = video(64, 48)
    frame = raw(planar(*planes), "yuv420p", "64x48", "identity", "--out-format", layout)
    got = codes(raw(frame, layout, "64x48", "resize:width=96", "sharpen:amount=2", "--out-format=yuv420p"))
    wanted = []
    for plane, step, sites in zip(planes, [1, 2, 2], [(0.5, 0.5), SITES["left"], SITES["left"]]):
        plane = resized(plane, cubic, (64, 48), (96, 72), (step, step), sites)
        around = sum(shifted(plane, x, y) for x, y in [(1, 0), (-1, 0), (0, 1), (0, -1)])
        wanted.append(plane + 2 * (4 * plane - around) / step**2)
    assert_near(got, flat(wanted))


def hard_pictures(sigma):
    """Edges, a border that only clamping shows, and the stripes that alias most."""
    x, y = np.meshgrid(np.arange(230), np.arange(90))
    yield 255 * ((x > 100) ^ (y > 33))
    yield 255 * ((x == 0) | (y == 89) | (x == 229))
    for period in [2.5 * sigma, 3.1 * sigma, 4 * sigma, 7 * sigma]:
        yield 255 * (x % period < period / 2)
        yield 255 * ((x % period < period / 2) ^ (y % period < period / 2))


@pytest.mark.parametrize("sigma", [0.4, 1, 2, 2.59, 2.61, 3.9, 5.3, 10.5, 50, 200])
def test_the_blur_is_within_two_codes_of_a_gaussian(sigma):
    pictures = list(hard_pictures(sigma))
    got = codes(raw(planar(*pictures), "gray", "230x90", "gaussian_blur", f"-psigma={sigma}"))
    assert_near(got, flat([gaussian(picture, sigma) for picture in pictures]), 1.5)


@pytest.mark.parametrize("sigma", [1.5, 7])
def test_chroma_is_blurred_as_far_as_luma(sigma, backend):
    y, cb, cr = video(151, 61)
    got = codes(raw(planar(y, cb, cr), "yuv420p", "151x61", "gaussian_blur", f"-psigma={sigma}", backend))
    assert_near(got, flat([gaussian(y, sigma), gaussian(cb, sigma / 2), gaussian(cr, sigma / 2)]), 0.8)


def test_space_rgb_and_alpha_keep_a_filter_off_the_planes():
    planes = video(32, 16)
    in_rgb = raw(planar(*planes), "yuv420p", "32x16", "sharpen", "--space=rgb")
    with_alpha = raw(planar(*planes, np.full(32 * 16, 255)), "yuva420p", "32x16", "sharpen", "--out-format=yuv420p")
    assert_near(codes(with_alpha), codes(in_rgb), 1)
    assert np.abs(codes(raw(planar(*planes), "yuv420p", "32x16", "sharpen")) - codes(in_rgb)).max() > 1


@pytest.mark.parametrize("name", ["sharpen", "gaussian_blur"])
def test_a_border_is_that_of_rgb(name):
    arguments = planar(*video(16, 8)), "yuv420p", "16x8", name, "--address=border", "--out-format=rgba"
    assert raw(*arguments) == raw(*arguments, "--space=rgb")


def test_chroma_nearest_still_repeats_what_resize_draws():
    options = "--size=32x16", "--chroma=nearest", "--out-format=yuv444p"
    cb = codes(raw(planar(*video(16, 8)), "yuv420p", "16x8", "resize", *options)).reshape(3, 16, 32)[1]
    assert (cb == cb[::2, ::2].repeat(2, 0).repeat(2, 1)).all() and cb.std() > 10


def test_space_planes_takes_a_picture_with_alpha_plane_by_plane():
    planes = video(32, 16)
    got = raw(planar(*planes, noise(16, 32, seed=4)), "yuva420p", "32x16", "sharpen", "--space=planes")
    assert_near(codes(got)[:768], codes(raw(planar(*planes), "yuv420p", "32x16", "sharpen")), 1)


def test_paired_taps_that_lie_far_apart(backend):
    taps = [(0, 0.37), (1, 0.41), (40, 0.53), (41, 0.61)], [(0, 0.17), (41, 0.21), (1, 0.33), (40, 0.71)]
    sums = [" + ".join(f"tap(x + {n}, y + {9 * row}) * w(p.x, {k})" for n, k in each) for row, each in enumerate(taps)]
    shader = f"""sampler src = sampler_state {{ Filter = Point; }};
        float tap(int x, int y) {{ return tex2D(src, (float2(x, y) + 0.5) / shd_input_size.xy).r; }}
        float w(float x, float k) {{ return frac(x * k + 0.005) / 4; }}
        float4 main(float2 p : VPOS) : COLOR {{ int x = p.x / 2, y = p.y; return max({sums[0]}, {sums[1]}); }}"""
    plane, x = noise(32, 128), np.arange(128)
    got = raw(planar(plane), "gray", "128x32", write("pairs.hlsl", shader), "--space", "planes", backend)
    rows = plane, plane[np.minimum(np.arange(32) + 9, 31)]
    wanted = [sum(p[:, x // 2 + n] * ((x * k + 0.005) % 1 / 4) for n, k in each) for p, each in zip(rows, taps)]
    assert_near(codes(got), flat([np.maximum(*wanted)]), 1)
