"""Transfers, primaries, tone mapping, grading and dither."""
import numpy as np
import pytest
from conftest import (
    assert_near,
    codes,
    ffmpeg,
    ffmpeg_raw,
    floats,
    load,
    needs_codecs,
    needs_module,
    noise,
    planar,
    raw,
    save,
    shdc,
    to_light,
    to_srgb,
    write,
)
from peers import HDR10, frames, make, png_chunks, probe
from PIL import Image, ImageCms


def through(colours, *arguments):
    """Rows of RGB as floats."""
    pixels = np.column_stack([colours, np.ones(len(colours))]).astype(np.float32)
    return np.frombuffer(raw(pixels.tobytes(), "rgbaf32", f"{len(pixels)}x1", *arguments), np.float32).reshape(-1, 4)[
        :, :3
    ]


def grays(levels):
    return np.repeat(np.asarray(levels, float)[:, None], 3, 1)


def to_pq(nits):
    root = (np.asarray(nits, float) / 10000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * root) / (1 + 18.6875 * root)) ** 78.84375


def from_pq(code):
    root = code ** (1 / 78.84375)
    return 10000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)


TRANSFERS = ["bt709", "iec61966-2-1", "bt470m", "bt470bg", "linear", "smpte2084", "arib-std-b67"]


@pytest.mark.parametrize("before", TRANSFERS)
@pytest.mark.parametrize("after", ["bt709", "iec61966-2-1", "smpte2084", "arib-std-b67"])
def test_transfers_are_zimgs(before, after):
    data = planar(64 + noise(2048, top=877), *(412 + noise(2, 2048, top=200)), depth=10)
    peer = f"zscale=tin={before}:t={after}:pin=2020:p=2020:min=2020_ncl:m=2020_ncl:rin=tv:r=tv:npl=203:agamma=0"
    options = "--transfer", before, "--out-transfer", after, "--matrix=2020"
    ours = codes(raw(data, "yuv444p10le", "64x32", "identity", *options), 10).reshape(3, -1)
    theirs = codes(ffmpeg_raw(data, "yuv444p10le", "64x32", "-vf", peer), 10).reshape(3, -1)
    # The standards say nothing of colours beyond black and white.
    rgb = np.frombuffer(
        raw(data, "yuv444p10le", "64x32", "identity", "--matrix=2020", "--out-format=rgbaf32"), np.float32
    )
    is_valid = (np.abs(rgb.reshape(-1, 4) - 0.5) <= 0.5).all(1) & (theirs[0] <= 940)
    assert is_valid.sum() > 500
    assert_near(ours[:, is_valid], theirs[:, is_valid], 1)


@pytest.mark.parametrize("primaries", ["bt470m", "bt470bg", "smpte170m", "bt2020", "smpte431", "smpte432"])
@pytest.mark.parametrize("to_709", [False, True])
def test_primaries_are_zimgs(primaries, to_709):
    before, after = (primaries, "bt709") if to_709 else ("bt709", primaries)
    data = planar(400 + noise(2048, top=400), *(472 + noise(2, 2048, top=80)), depth=10)
    peer = f"zscale=tin=709:t=709:pin={before}:p={after}:min=709:m=709:rin=tv:r=tv:agamma=0"
    options = "--primaries", before, "--out-primaries", after, "--matrix=709", "--out-matrix=709"
    ours = raw(data, "yuv444p10le", "64x32", "identity", *options)
    assert_near(codes(ours, 10), codes(ffmpeg_raw(data, "yuv444p10le", "64x32", "-vf", peer), 10), 1)


def test_the_standards_own_values(any_engine):
    def convert(colours, *options):
        return through(colours, "identity", "--transfer=linear", any_engine, *options)

    # BT.2408: white is at 58% of PQ and 75% of HLG, and an 18% gray card of 26 nits at 38% of both.
    assert_near(convert(grays([1, 26 / 203]), "--out-transfer=pq"), grays([0.58, 0.38]), 0.002)
    assert_near(convert(grays([1, 26 / 203]), "--out-transfer=hlg"), grays([0.75, 0.38]), 0.002)
    nits = np.geomspace(0.001, 10000, 50)
    assert_near(1023 * convert(grays(nits / 203), "--out-transfer=pq"), 1023 * grays(to_pq(nits)), 0.05)
    assert_near(convert(grays(nits / 1e4), "--out-transfer=srgb"), to_srgb(grays(nits / 1e4)), 1e-5)
    bt2087 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    assert_near(convert(np.eye(3), "--out-primaries=2020").T, bt2087, 6e-5)


def test_linear_space_averages_light():
    save("in.png", np.tile([[0, 255]], (8, 4)))
    for chain in ["-e", "(pixel + tex2D(src, 1 - uv)) / 2"], [
        "identity",
        "-e",
        "(pixel + tex2D(src, 1 - uv)) / 2",
        "identity",
    ]:
        shdc("run", *chain, "--space=linear", "-i", "in.png", "-o", "out.png")
        assert_near(load("out.png")[..., :3], 255 * to_srgb(np.array(0.5)))
    assert "cICP" not in png_chunks("out.png")


def test_linear_space_decodes_other_textures_and_keeps_alpha(picture):
    other = noise(11, 37, 3, seed=2)
    options = "-t", "other=" + save("other.png", other), "--space=linear", "-i", "in.png", "-o", "out.png"
    shdc("run", "-e", "pixel.rgb * tex2D(other, uv).rgb", *options)
    assert_near(load("out.png")[..., :3], 255 * to_srgb(to_light(picture[..., :3] / 255) * to_light(other / 255)), 0.52)
    assert np.array_equal(load("out.png")[..., 3], picture[..., 3])


def test_linear_space_keeps_every_sample_of_valid_video():
    data = planar(80 + noise(16, 16, top=100), *(112 + noise(2, 8, 8, top=32)))
    assert raw(data, "yuv420p", "16x16", "identity", "--space=linear") == data


def test_tonemap_has_the_curve_of_bt2390(any_engine):
    nits = np.geomspace(0.01, 1000, 64)
    top, level = to_pq(203) / to_pq(1000), to_pq(nits) / to_pq(1000)
    knee = 1.5 * top - 0.5
    t = (level - knee) / (1 - knee)
    spline = (
        (2 * t**3 - 3 * t**2 + 1) * knee + (t**3 - 2 * t**2 + t) * (1 - knee) + (3 * t**2 - 2 * t**3) * top
    )
    wanted = (from_pq(np.where(t > 0, spline, level) * to_pq(1000)) / 203) ** (1 / 2.4)
    got = through(grays(to_pq(nits)), "tonemap", "--transfer=pq", "--primaries=2020", any_engine)
    assert_near(1023 * got, 1023 * grays(wanted), 0.3)


@pytest.mark.parametrize("transfer", ["pq", "hlg", "709"])
def test_tonemap_brings_all_colours_into_the_gamut(transfer):
    got = through(noise(4000, 3) / 255, "tonemap", "--transfer", transfer, "--primaries=2020")
    assert got.min() >= 0 and (got.max() < 1.001 or transfer == "709")


def test_tonemap_keeps_saturations_apart_and_leaves_sdr_alone():
    greens = to_pq([[rest, 30, rest] for rest in (20, 15, 12, 11, 10.5, 10)])
    assert (np.diff(through(greens, "tonemap", "--transfer=pq", "--primaries=2020")[:, 0]) < 0).all()
    dim = through(grays(to_pq([100])), "tonemap:peak=200:white=400", "--transfer=pq")
    assert_near(dim, 0.25 ** (1 / 2.4), 1e-3)
    colours = noise(100, 3) / 255
    assert_near(through(colours, "tonemap", "--transfer=709"), colours, 1e-5)


@needs_module
@pytest.mark.parametrize(
    "data, peak", [("max-cll=600,100", 600), ("master-display=G(1,1)B(1,1)R(1,1)WP(1,1)L(40000000,1)", 4000)]
)
def test_tonemap_reads_the_peak_and_tags_its_output(data, peak):
    make(
        "hdr.mkv",
        "-vf",
        HDR10,
        "-pix_fmt",
        "yuv420p10le",
        "-c:v",
        "libx265",
        "-x265-params",
        data + ":log-level=0",
        seconds=0.2,
    )
    assert "warning" not in shdc("run", "tonemap", "-i", "hdr.mkv", "-o", "sdr.mp4").stderr
    video = probe("sdr.mp4")[0]
    assert [video["color_" + tag] for tag in ("space", "transfer", "primaries")] == ["bt709"] * 3
    assert "astering" not in str(video) + str(frames("sdr.mp4")) and "light level" not in str(frames("sdr.mp4"))
    found, told, other = (floats(f"tonemap:peak={nits}", "-i", "hdr.mkv", width=96) for nits in (0, peak, 1000))
    assert_near(found, told, 1e-3)
    assert np.abs(found - other).max() > 0.01


@needs_module
def test_the_output_is_tagged_as_it_is_converted():
    shdc(
        "run",
        "identity",
        "-i",
        make("in.mp4", seconds=0.2),
        "--out-transfer=hlg",
        "--out-primaries=2020",
        "-o",
        "out.mp4",
    )
    video = probe("out.mp4")[0]
    assert [video["color_" + tag] for tag in ("space", "transfer", "primaries")] == [
        "bt2020nc",
        "arib-std-b67",
        "bt2020",
    ]


def test_a_shader_says_what_it_produces(picture):
    shader = """sampler src; float4 Copy(float2 uv : TEXCOORD) : COLOR { return tex2D(src, uv); }
        technique { pass < string transfer = "%s"; string primaries = "p3"; >
            { PixelShader = compile ps_3_0 Copy(); } }"""
    shdc("run", write("says.fx", shader % "pq"), "sharpen:amount=0", "-i", "in.png", "-o", "out.png")
    assert list(png_chunks("out.png")["cICP"][:2]) == [12, 16]
    assert "'pg' is no name for 'transfer'" in shdc("check", write("bad.fx", shader % "pg"), status=1).stderr


def test_a_shader_sees_light_in_the_primaries_that_it_names():
    shader = """sampler src; float3 Halve(float2 uv : TEXCOORD) : COLOR { return tex2D(src, uv).rrr / 2; }
        technique { pass < string space = "linear"; string transfer = "srgb"; string primaries = "2020"; > {
            PixelShader = compile ps_3_0 Halve(); } }"""
    assert_near(
        through([[0.5, 0, 0]], write("a.fx", shader), "--transfer=709"),
        to_srgb(np.array(0.6274 * 0.5**2.4 / 2)),
        1e-4,
    )


def test_a_profile_does_not_outlive_its_colours():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.new("RGB", (4, 4), "red").save("in.png", icc_profile=profile)
    assert (
        "ICC profile is not read"
        in shdc("run", "identity", "--out-primaries=p3", "-i", "in.png", "-o", "out.png").stderr
    )
    assert "iCCP" not in png_chunks("out.png")


@needs_codecs
def test_pictures_of_floats_are_linear(picture):
    assert not shdc(
        "run", "identity", "--alpha=opaque", "--out-transfer=linear", "-i", "in.png", "-o", "light.exr"
    ).stderr
    assert_near(floats("identity", "-i", "light.exr", width=37)[..., :3], to_light(picture[..., :3] / 255), 1e-5)
    shdc("run", "identity", "--out-transfer=srgb", "-i", "light.exr", "-o", "out.png")
    assert np.array_equal(load("out.png")[..., :3], picture[..., :3])


@needs_module
def test_a_transfer_without_maths_is_passed_on_but_not_converted():
    make("log.mkv", "-vf", "setparams=color_trc=log100", seconds=0.2)
    shdc("run", "identity", "-i", "log.mkv", "-o", "same.mkv")
    assert probe("same.mkv")[0]["color_transfer"] == "log100"
    assert (
        "cannot be converted"
        in shdc("run", "identity", "--out-transfer=709", "-i", "log.mkv", "-o", "out.mkv", status=2).stderr
    )


def test_grade():
    c = noise(200, 3) / 170
    weights = np.array([0.2126, 0.7152, 0.0722])
    balance = 2.0 ** np.array([0.2, 0.1, -0.2])
    for settings, wanted in {
        "exposure=0": c,
        "exposure=1.5": to_srgb(to_light(c) * 2**1.5),
        "temperature=0.4:tint=-0.1": to_srgb(to_light(c) * balance / (balance @ weights)),
        "lift=0.1:gain=1,2,3": 0.1 + c * ([1, 2, 3] - np.array(0.1)),
        "gamma=2": c**0.5,
        "contrast=1.5": (c - 0.5) * 1.5 + 0.5,
        "saturation=0.25": 0.25 * c + 0.75 * (c @ weights)[:, None],
    }.items():
        assert_near(through(c, "grade:" + settings), wanted, 2e-5)
    assert_near(from_pq(through(grays(to_pq([500])), "grade:exposure=1", "--transfer=pq")), 1000, 0.5)


@pytest.mark.parametrize("layout", ["yuv420p", "yuv444p", "nv12", "uyvy422"])
@pytest.mark.parametrize("shader", ["identity", "sharpen"])
def test_fewer_bits_are_dithered(layout, shader, any_engine):
    def narrowed(code, *options):
        data = planar(np.full(32 * 32 * 3 // 2, code), depth=10)
        return codes(raw(data, "yuv420p10le", "32x32", shader, "--out-format", layout, any_engine, *options))

    for code in 401, 402, 403:
        assert set(narrowed(code)) == {100, 101} and narrowed(code).mean() == code / 4
    assert set(narrowed(400)) == {100} == set(narrowed(401, "--dither=none"))


def test_dither_is_for_video_that_loses_bits():
    flat = planar(np.full(64, 100))
    assert set(raw(flat, "gray", "8x8", "-e", "pixel + 0.25 / 255")) == {100}
    assert codes(raw(flat, "gray", "8x8", "-e", "pixel + 0.25 / 255", "--dither=ordered")).mean() == 100.25
    ffmpeg(
        "-f",
        "lavfi",
        "-i",
        "color=0x646464:8x8,format=rgb48be,lutrgb=r=25764:g=25764:b=25764",
        "-frames",
        1,
        "deep.png",
    )
    shdc("run", "identity", "-i", "deep.png", "-o", "out.bmp")
    assert set(load("out.bmp")[..., :3].flat) == {100}


@needs_module
def test_doubtful_colours_are_named(picture):
    make("hdr.mkv", "-vf", HDR10, seconds=0.1)
    assert "--space linear" in shdc("run", "overlay:top=in.png", "-i", "hdr.mkv", "-o", "out.mkv").stderr
    assert "warning" not in shdc("run", "tonemap", "overlay:top=in.png", "-i", "hdr.mkv", "-o", "out.mkv").stderr
    assert "taken as SDR" in shdc("run", "tonemap", "-i", make("plain.mkv", seconds=0.1), "-o", "out.mkv").stderr
