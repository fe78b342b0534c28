import re

import numpy as np
import pytest
from conftest import assert_near, codes, ffmpeg, ffmpeg_raw, floats, noise, planar, raw, save, shdc, write

PLANAR = [
    f"yuv{alpha}{chroma}p{depth}"
    for alpha in ("", "a")
    for chroma in (420, 422, 444)
    for depth in ("", "10le", "12le", "16le")
]
RGB = ["rgba", "bgra", "argb", "rgb24", "bgr24", "rgb48le", "rgba64le", "gbrp"]
EVERY = (
    RGB
    + PLANAR
    + [
        "gray",
        "gray10le",
        "gray12le",
        "gray16le",
        "rgbaf16",
        "rgbaf32",
        "rgbf32",
        "gbrapf32le",
        "grayf32le",
        "nv12",
        "p010le",
        "uyvy422",
        "yuyv422",
        "v210",
        "sand128",
    ]
)


def depth_of(layout):
    return int((re.search(r"(1[026])le", layout) or [0, 8])[1])


def yuv_noise(width, height, chroma=420, depth=8, margin=0):
    narrow = (height + 1) // 2 if chroma == 420 else height, width if chroma == 444 else (width + 1) // 2
    return [
        margin + noise(*shape, top=2**depth - 2 * margin, seed=n)
        for n, shape in enumerate([(height, width), narrow, narrow])
    ]


def v210(y, cb, cr):
    samples = np.stack([cb, y[:, ::2], cr, y[:, 1::2]], 2).reshape(len(y), -1)
    fields = np.pad(samples, [(0, 0), (0, -samples.shape[1] % 96)]).reshape(len(y), -1, 3)
    return (fields @ [1, 1 << 10, 1 << 20]).astype("<u4").tobytes()


def sand128(y, cb, cr, luma_rows=None, column_rows=None):
    luma_rows = luma_rows or len(y)
    rows = np.zeros((column_rows or luma_rows + len(cb), -(-y.shape[1] // 128) * 128), np.uint8)
    rows[: len(y), : y.shape[1]] = y
    rows[luma_rows : luma_rows + len(cb), : 2 * cb.shape[1]] = np.dstack([cb, cr]).reshape(len(cb), -1)
    return rows.reshape(len(rows), -1, 128).swapaxes(0, 1).tobytes()


def random_frame(layout, width, height):
    """Every sample is random, out-of-range ones too, and all padding is zero."""
    depth = depth_of(layout)
    if layout in PLANAR:
        planes = yuv_noise(width, height, int(re.search(r"4\d\d", layout)[0]), depth)
        return planar(*planes, *[planes[0][::-1]] * layout.startswith("yuva"), depth=depth)
    if layout in ("nv12", "p010le"):
        y, cb, cr = (plane << (6 if depth > 8 else 0) for plane in yuv_noise(width, height, 420, depth))
        return planar(y, np.dstack([cb, cr]), depth=depth)
    if layout == "v210":
        return v210(*yuv_noise(width, height, 422, 10, margin=4))
    if layout == "sand128":
        return sand128(*yuv_noise(width, height))
    if "f16" in layout or "f32" in layout:
        samples = noise(height, width, {"rgbf32": 3, "grayf32le": 1}.get(layout, 4), top=4096)
        return ((samples - 2000) / 777).astype("<f2" if "16" in layout else "<f4").tobytes()
    if layout.startswith("gray"):
        return planar(noise(height, width, top=2**depth), depth=depth)
    size = {"rgb24": 3, "bgr24": 3, "gbrp": 3, "rgb48le": 6, "rgba64le": 8, "uyvy422": 2, "yuyv422": 2}.get(layout, 4)
    return planar(noise(height, width, size))


@pytest.mark.parametrize("layout", EVERY)
def test_identity_preserves_every_sample(layout, backend):
    width = 142 if layout in ("v210", "uyvy422", "yuyv422") else 141
    frame = random_frame(layout, width, 11)
    assert raw(frame, layout, f"{width}x11", "identity", backend) == frame


@pytest.mark.parametrize(
    "options",
    [
        ["--space", "yuv"],
        ["--space", "planes"],
        ["--precise"],
        ["--scan", "tff"],
        ["--matrix", "2020", "--range", "full"],
        ["identity", "identity"],
        ["--threads", "2"],
    ],
)
@pytest.mark.parametrize("layout", ["yuv420p", "yuva422p16le", "p010le", "v210", "sand128", "gbrp"])
def test_identity_preserves_them_however_it_is_run(layout, options):
    for width, height in [(2, 1), (330, 202)]:
        frame = random_frame(layout, width, height)
        assert raw(frame, layout, f"{width}x{height}", "identity", *options) == frame


@pytest.mark.parametrize(
    "layout, plain",
    [(layout, "rgba64le" if "le" in layout else "rgba") for layout in RGB]
    + [("nv12", "yuv420p"), ("p010le", "yuv420p10le"), ("uyvy422", "yuv422p"), ("yuyv422", "yuv422p")],
)
def test_layouts_are_those_of_ffmpeg(layout, plain):
    frame = random_frame(plain, 38, 6)
    assert raw(frame, plain, "38x6", "identity", "--out-format", layout) == ffmpeg_raw(
        frame, plain, "38x6", "-pix_fmt", layout
    )


def test_halves_round_to_nearest():
    numbers = np.concatenate([np.geomspace(1e-9, 7e4, 4000), -np.arange(2048, 2144) / 2048]).astype(np.float32)
    with np.errstate(over="ignore"):
        wanted = numbers.astype("<f2").tobytes()
    assert raw(numbers.tobytes(), "rgbaf32", "1024x1", "identity", "--out-format", "rgbaf16") == wanted


def test_strides():
    y, cb, cr = yuv_noise(21, 5)
    padded = [np.pad(plane, [(0, 0), (0, stride - plane.shape[1])]) for plane, stride in [(y, 32), (cb, 16), (cr, 16)]]
    assert raw(planar(*padded), "yuv420p", "21x5", "identity", "--in-stride", "32") == planar(y, cb, cr)
    pixels = noise(5, 63)
    assert raw(planar(np.pad(pixels, [(0, 0), (0, 4)])), "rgb24", "21x5", "identity", "--in-stride", "67") == planar(
        pixels
    )


def test_sand128_takes_its_column_and_luma_heights():
    planes = yuv_noise(300, 10)
    got = raw(
        sand128(*planes, 16, 27),
        "sand128",
        "300x10",
        "identity",
        "--in-stride",
        "27",
        "--in-luma-rows",
        "16",
        "--out-format",
        "yuv420p",
    )
    assert got == planar(*planes)


def test_the_words_of_v210():
    samples = planar([64, 128, 256, 512, 768, 940], [100, 200, 300], [700, 800, 900], depth=10)
    words = np.array([0x2BC10064, 0x10032080, 0x12C80320, 0x3ACE1300], "<u4").tobytes()
    assert raw(samples, "yuv422p10le", "6x1", "identity", "--out-format", "v210") == words.ljust(128, b"\0")
    assert raw(2 * words.ljust(64, b"\0"), "v210", "6x1", "v210_decode", "--in-stride", "64") == 2 * samples


@pytest.mark.parametrize("width", [720, 1280, 1920, 2048, 4096])
def test_v210_is_bit_exact_with_ffmpeg(width):
    size = f"{width}x6"
    samples = planar(*yuv_noise(width, 6, 422, 10), depth=10)
    assert raw(samples, "yuv422p10le", size, "identity", "--out-format", "v210") == ffmpeg_raw(
        samples, "yuv422p10le", size, "-c:v", "v210"
    )
    words = planar(noise(6, -(-width // 48) * 128))
    wanted = ffmpeg("-f", "v210", "-s", size, "-i", "-", "-f", "rawvideo", "-", stdin=words)
    assert raw(words, "v210", size, "identity", "--out-format", "yuv422p10le") == wanted
    assert raw(words, "v210", size, "v210_decode") == wanted
    assert (
        raw(words, "rgba", f"{len(words) // 24}x6", "v210_decode", "-p", f"width={width}", "--range", "limited")
        == wanted
    )


# Red and green, at 8 bits limited and full, and then at 10.
VECTORS = {
    "601": [
        (81, 90, 240, 145, 54, 34),
        (76, 85, 255, 150, 44, 21),
        (326, 361, 960, 578, 215, 137),
        (306, 339, 1023, 601, 173, 84),
    ],
    "709": [
        (63, 102, 240, 173, 42, 26),
        (54, 99, 255, 182, 30, 12),
        (250, 409, 960, 691, 167, 105),
        (217, 395, 1023, 732, 118, 47),
    ],
    "2020": [
        (74, 97, 240, 164, 47, 25),
        (67, 92, 255, 173, 36, 11),
        (294, 387, 960, 658, 189, 100),
        (269, 369, 1023, 694, 143, 42),
    ],
}


@pytest.mark.parametrize("matrix", VECTORS)
@pytest.mark.parametrize("n, depth, levels", [(0, 8, "limited"), (1, 8, "full"), (2, 10, "limited"), (3, 10, "full")])
def test_matrices_give_the_known_codes(matrix, n, depth, levels):
    colours = bytes([255, 0, 0, 0, 255, 0])
    got = raw(
        colours,
        "rgb24",
        "1x1",
        "identity",
        "--out-matrix",
        matrix,
        "--out-range",
        levels,
        "--out-format",
        "yuv444p10le" if depth > 8 else "yuv444p",
    )
    assert tuple(codes(got, depth)) == VECTORS[matrix][n]
    got = raw(
        colours,
        "rgb24",
        "1x1",
        "rgb_to_yuv",
        "-p",
        "standard=" + matrix,
        "-p",
        "range=" + levels,
        "-p",
        f"bits={depth}",
        "--out-format",
        "rgb48le",
    )
    assert_near(codes(got, 16) / 65535 * (2**depth - 1), VECTORS[matrix][n])


@pytest.mark.parametrize("matrix, name", [("601", "170m"), ("709", "709"), ("2020", "2020_ncl")])
@pytest.mark.parametrize("levels", ["limited", "full"])
def test_matrices_agree_with_zscale(matrix, name, levels):
    def interleaved(data, order=(0, 1, 2)):
        return codes(data).reshape(3, -1)[list(order)].T.ravel()

    frame = planar(noise(3, 32, 32))
    settings = ["-p", "standard=" + matrix, "-p", "range=" + levels]

    wanted = ffmpeg_raw(frame, "gbrp", "32x32", "-vf", f"zscale=m={name}:r={levels},format=yuv444p")
    got = raw(frame, "gbrp", "32x32", "identity", "--out-format=yuv444p", "--out-matrix", matrix, "--out-range", levels)
    assert_near(codes(got), codes(wanted), 1)
    assert_near(
        codes(raw(frame, "gbrp", "32x32", "rgb_to_yuv", *settings, "--out-format=rgb24")), interleaved(wanted), 1
    )

    wanted = ffmpeg_raw(frame, "yuv444p", "32x32", "-vf", f"zscale=min={name}:rin={levels}:r=full,format=gbrp")
    got = raw(frame, "yuv444p", "32x32", "identity", "--out-format=gbrp", "--matrix", matrix, "--range", levels)
    assert_near(codes(got), codes(wanted), 1)
    got = raw(planar(interleaved(frame)), "rgb24", "32x32", "yuv_to_rgb", *settings, "--out-format=gbrp")
    assert_near(codes(got), codes(wanted), 1)
    assert_near(codes(raw(frame, "gbrp", "32x32", "ypbpr_repair", *settings)), codes(wanted), 1)


def chroma_of(cb, size, *options, layout="yuv420p", to="yuv444p"):
    """What becomes of a Cb plane."""
    width, height = map(int, size.split("x"))
    got = codes(raw(planar(np.zeros(width * height), cb, cb), layout, size, "identity", "--out-format", to, *options))
    return got[width * height :].reshape(2, -1)[0].tolist()


def test_chroma_is_interpolated_at_its_siting():
    ramp = [64, 80, 96]
    assert chroma_of(ramp, "6x1", "--siting", "left") == [64, 72, 80, 88, 96, 96]
    assert chroma_of(ramp, "6x1", "--siting", "center") == [64, 68, 76, 84, 92, 96]
    assert chroma_of(ramp, "6x1", "--chroma", "nearest") == [64, 64, 80, 80, 96, 96]
    assert chroma_of(ramp, "1x6", "--siting", "left") == [64, 68, 76, 84, 92, 96]
    assert chroma_of(ramp, "1x6", "--siting", "topleft") == [64, 72, 80, 88, 96, 96]


def test_chroma_is_reduced_at_its_siting():
    ramp = [60, 68, 76, 84, 92, 100]
    down = {"layout": "yuv444p", "to": "yuv420p"}
    assert chroma_of(ramp, "6x1", "--siting", "left", **down) == [62, 76, 92]
    assert chroma_of(ramp, "6x1", "--siting", "center", **down) == [64, 80, 96]
    assert chroma_of(ramp, "1x6", "--siting", "left", **down) == [65, 80, 95]  # 1-3-3-1, with the ends repeated
    assert chroma_of(ramp, "1x6", "--siting", "topleft", **down) == [62, 76, 92]


def test_interlaced_chroma_stays_in_its_field():
    assert chroma_of([40, 200, 56, 216], "1x8", "--scan", "tff") == [40, 200, 46, 202, 54, 210, 56, 216]
    rows = [40, 200, 48, 208, 56, 216, 64, 224]
    # The weights are 3-7-5-1 in the top field and 1-5-7-3 in the bottom one.
    assert chroma_of(rows, "1x8", "--scan", "tff", layout="yuv444p", to="yuv420p") == [44, 206, 58, 220]


@pytest.mark.parametrize("scan", ["progressive", "tff"])
@pytest.mark.parametrize("layout, to", [("420", "444"), ("422", "444"), ("444", "420"), ("444", "422"), ("420", "422")])
def test_the_chroma_of_transparent_pixels_does_not_reach_opaque_ones(layout, to, scan):
    seen = np.zeros((15, 15), bool)
    seen[4:12, 4:12] = True
    steps = {"420": np.s_[::2, ::2], "422": np.s_[:, ::2], "444": np.s_[:, :]}
    chroma = np.where(seen, 240, 16)[steps[layout]]
    frame = planar(np.full(seen.shape, 128), chroma, chroma, seen * 255)
    got = codes(raw(frame, f"yuva{layout}p", "15x15", "identity", "--out-format", f"yuva{to}p", "--scan", scan))
    kept = seen[steps[to]]
    for plane in got[seen.size : -seen.size].reshape(2, *kept.shape):
        assert set(plane[kept]) == {240} and plane[0, 0] == 16


def test_a_shader_that_reads_its_neighbours_gets_interpolated_chroma():
    got = raw(
        planar(np.full(8, 128), *[[64, 80, 96, 112]] * 2),
        "yuv422p",
        "8x1",
        "-e",
        "tex2D(src, uv + float2(shd_size.z, 0))",
    )
    assert codes(got)[9:11].tolist() == [88, 104]


def test_spaces():
    frame = planar([100, 110], [60], [200])
    assert list(raw(frame, "yuv422p", "2x1", "--space=yuv", "-e", "pixel.xzy")) == [100, 110, 200, 60]
    assert list(raw(frame, "yuv422p", "2x1", "--space=planes", "-e", "1 - pixel.r")) == [155, 145, 195, 55]
    assert list(raw(frame, "nv12", "2x1", "--space=planes", "-e", "1 - pixel")) == [155, 145, 195, 55]
    assert list(raw(frame, "yuyv422", "2x1", "--space=planes", "-e", "1 - pixel.r")) == [155, 145, 195, 55]
    deeper = raw(frame, "yuv422p", "2x1", "--space=yuv", "-e", "pixel", "--out-format=yuv422p10le")
    assert codes(deeper, 10).tolist() == [400, 440, 240, 800]


def test_a_nan_is_black_in_yuv_too(backend):
    got = raw(bytes(4), "rgba", "1x1", "-e", "float3(pixel.rg / pixel.b, 0)", "--out-format=yuv444p", backend)
    assert list(got) == [16, 128, 128]


def test_gamma_on_saturated_video_shows_no_false_colour():
    shader = "sampler s; float g = 2.2; float4 main(float2 uv : TEXCOORD) : COLOR { return pow(tex2D(s, uv), 1 / g); }"
    y, cb, cr = np.array([(63, 102, 240), (173, 42, 26), (32, 240, 118), (16, 128, 128), (5, 128, 128)]).T
    got = raw(planar(y, cb, cr), "yuv444p", "5x1", write("gamma.fx", shader), "--matrix=709", "--out-format=rgb24")
    luma, blue, red = (y - 16) / 219, (cb - 128) / 224, (cr - 128) / 224
    rgb = np.stack([luma + 1.5748 * red, luma - 0.187324 * blue - 0.468124 * red, luma + 1.8556 * blue], 1)
    assert (rgb < 0).any()
    assert_near(codes(got), 255 * np.clip(rgb, 0, 1).ravel() ** (1 / 2.2), 0.6)


@pytest.mark.parametrize("size, matrix", [("720x576", 601), ("1280x2", 709), ("2x578", 709)])
def test_the_guess_at_a_matrix_is_printed_once(size, matrix):
    width, height = map(int, size.split("x"))
    arguments = ["run", "identity", "-i", "-", "--in-format", "yuv420p", "--in-size", size, "-o", "-"]
    frames = bytes(3 * width * height)
    assert shdc(*arguments, stdin=frames).stderr.count(f"--matrix {matrix} --range limited") == 1
    assert shdc(*arguments, "--matrix", "2020", stdin=frames).stderr == ""


@pytest.mark.parametrize("layout", ["rgba", "yuva444p"])
def test_alpha_does_not_weigh_the_channels_of_another_texture(layout):
    pixels = np.array([[[10, 200, 30, 255], [50, 100, 150, 15]]])
    name = "other.png" if layout == "rgba" else "other.y4m"
    shdc("run", "identity", "-i", save("in.png", pixels), "--out-format", layout, "-o", name)
    got = floats("-e", "tex2D(other, uv)", "-t", "other=" + name, "--size=1x1", width=1)
    assert_near(255 * got, pixels.mean(1), 1.5)


def test_a_difference_of_the_bytes_of_rgb24(backend):
    rgb = noise(3, 203, 3)
    got = raw(planar(rgb), "rgb24", "203x3", "-e", "pixel.r - pixel.g", backend)
    assert (codes(got) == np.maximum(rgb[..., 0] - rgb[..., 1], 0).repeat(3)).all()
