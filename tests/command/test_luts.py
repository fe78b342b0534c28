"""3D textures, and LUTs as files."""
import itertools
from pathlib import Path

import numpy as np
import pytest
from conftest import assert_near, codes, ffmpeg, ffmpeg_raw, floats, load, noise, planar, raw, save, shdc, write


def rows(colours):
    return "".join(f"{r:.6f} {g:.6f} {b:.6f}\n" for r, g, b in np.reshape(colours, (-1, 3)))


def lattice(side):
    """Red changes fastest."""
    return np.stack(np.mgrid[:side, :side, :side][::-1], -1) / (side - 1)


def cube(colours, head=""):
    return f"LUT_3D_SIZE {len(colours)}\n{head}{rows(colours)}"


def applied(text, *options):
    Path("a.cube").write_bytes(text if isinstance(text, bytes) else text.encode())
    return floats("lut:table=a.cube", "-i", "in.png", *options, width=37)[..., :3]


@pytest.mark.parametrize("side", [2, 5, 33])
def test_lut_is_ffmpegs(side, any_engine):
    write("a.cube", cube(np.clip(lattice(side) + (noise(side, side, side, 3) - 128) / 1000, 0, 1)))
    data = planar(np.concatenate([noise(2000, 3, top=65536), 21845 * noise(48, 3, top=4)]), depth=16)
    ours = raw(data, "rgb48le", "64x32", "lut", "-t", "table=a.cube", any_engine)
    assert_near(codes(ours, 16), codes(ffmpeg_raw(data, "rgb48le", "64x32", "-vf", "lut3d=a.cube"), 16), 1)


def test_a_hald_picture(picture, any_engine):
    ffmpeg("-f", "lavfi", "-i", "haldclutsrc=4", "-vf", "hue=h=40,format=rgb24", "-frames", 1, "hald.png")
    ffmpeg("-i", "in.png", "-i", "hald.png", "-lavfi", "haldclut", "wanted.png")
    shdc("run", "lut:table=hald.png", "-i", "in.png", "-o", "out.png", any_engine)
    assert_near(load("out.png"), load("wanted.png"), 1)
    assert "no picture of 37x11" in shdc("run", "lut:table=in.png", "-i", "in.png", "-o", "out.png", status=2).stderr


def test_a_hald_picture_with_padded_rows(picture):
    ffmpeg("-f", "lavfi", "-i", "haldclutsrc=3", "-frames", 1, "hald.ppm")
    assert_near(255 * floats("lut:table=hald.ppm", "-i", "in.png", width=37), picture, 1)


def test_domains_curves_and_shapers(picture):
    c = picture[..., :3] / 255
    swap = lattice(3)[..., ::-1]
    low, high = np.array([0.1, -1, 0]), np.array([0.9, 1, 2])
    domain = "DOMAIN_MIN 0.1 -1 0\nDOMAIN_MAX 0.9 1 2\n"
    within = np.clip((c - low) / (high - low), 0, 1)
    assert_near(applied(cube(swap, domain)), within[..., ::-1], 1e-5)
    assert_near(applied(cube(swap, "LUT_3D_INPUT_RANGE 0 2\n")), c[..., ::-1] / 2, 1e-5)
    assert_near(applied(cube(swap), "-p", "strength=0.25"), 0.75 * c + 0.25 * c[..., ::-1], 1e-5)

    curve = noise(700, 3) / 64 - 1

    def curved(at):
        return np.stack([np.interp(at[..., n], np.linspace(0, 1, 700), curve[:, n]) for n in range(3)], -1)

    assert_near(applied(f"LUT_1D_SIZE 700\n{domain}{rows(curve)}"), curved(within), 1e-3)
    head = "LUT_1D_SIZE 700\nLUT_1D_INPUT_RANGE 0 2\nLUT_3D_INPUT_RANGE -1 3\n"
    assert_near(applied(cube(swap, head + rows(curve))), (curved(c / 2)[..., ::-1] + 1) / 4, 1e-3)


def test_a_links_own_table_has_its_own_shaper(picture):
    write("half.cube", cube(lattice(2), "LUT_3D_INPUT_RANGE 0 2\n"))
    write("same.cube", cube(lattice(2)))
    got = floats("lut", "lut:table=same.cube", "-t", "table=half.cube", "-i", "in.png", width=37)
    assert_near(got[..., :3], picture[..., :3] / 510, 1e-5)


PLAIN = cube(lattice(2)[..., ::-1] * 0.5)


@pytest.mark.parametrize(
    "text",
    [
        '# Made by hand\n\nTITLE "Gr\xfcn #2"\n' + PLAIN + "\n\n# the end",
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r").strip(),
        "\ufeff" + PLAIN.replace(" ", "\t ").replace("\n", " # a remark\n  "),
        PLAIN.replace("0.500000", "+5E-01").replace("0.000000", "-.0").lower(),
        b'TITLE "Gr\xfcn"\n' + PLAIN.encode(),
    ],
)
def test_files_as_people_write_them(picture, text):
    assert_near(applied(text), picture[..., 2::-1] / 510, 1e-6)


@pytest.mark.parametrize(
    "text, message",
    [
        (PLAIN[:-27], "a.cube:8: the file ends after 7 of its 8 colours"),
        (PLAIN[:-9], "a.cube:9: this line needs 3 numbers, and has 2"),
        (PLAIN + "1 1 1", "a.cube:10: there are more than the 8"),
        (PLAIN.replace(".", ","), "a.cube:2: '0,000000' is no number; decimals have a point"),
        (PLAIN.replace("0.000000", "nan", 1), "a.cube:2: 'nan' is no number"),
        (PLAIN.replace(" 0.000000", " 1e99", 1), "a.cube:2: '1e99' is no number"),
        (PLAIN[14:], "a.cube:1: LUT_3D_SIZE or LUT_1D_SIZE must come before"),
        ("LUT_3D_SIZE 4000", "a.cube:1: the size is 2 to 181"),
        ("LUT_1D_SIZE 1", "a.cube:1: the size is 2 to 65536"),
        ("#\nDOMAIN_MAX 1 0 1\n" + PLAIN, "a.cube:2: a domain must rise"),
        ("", "no LUT_3D_SIZE"),
        (PLAIN.encode("utf-16"), "UTF-16"),
    ],
)
def test_a_broken_file_gets_its_line(picture, text, message):
    Path("a.cube").write_bytes(text if isinstance(text, bytes) else text.encode())
    assert message in shdc("run", "lut:table=a.cube", "-i", "in.png", "-o", "out.png", status=1).stderr


def test_baking(picture):
    chain = "grade:saturation=0.7:contrast=0.9", "-e", "pixel.gbr * pixel.rgb"
    shdc("run", *chain, "-o", "look.cube")
    shdc("run", *chain, "-i", "in.png", "-o", "wanted.png")
    ffmpeg("-i", "in.png", "-vf", "lut3d=look.cube", "out.png")
    assert_near(load("out.png"), load("wanted.png"), 1)
    shdc("run", "tonemap", "--transfer=pq", "--primaries=2020", "--size=2x2", "-o", "look.cube")
    assert_near(np.loadtxt("look.cube", skiprows=1)[[0, 7]], [[0] * 3, [1] * 3], 1e-3)
    shdc("run", "identity", "--transfer=709", "--out-transfer=linear", "--size=5x5", "-o", "look.cube")
    assert_near(np.loadtxt("look.cube", skiprows=1), lattice(5).reshape(-1, 3) ** 2.4, 1e-6)


@pytest.mark.parametrize(
    "chain",
    [
        "sharpen",
        "histeq",
        "denoise",
        "transpose",
        "resize:width=5",
        "colorkey",
        "fade:fade_in=1",
        "overlay:top=in.png:position=900,9000",
        "grade:exposure=shd_time",
        "-e|pixel*uv.x",
        "-e|pixel*(shd_frame<9)",
        "grade|-e|xy.y>5000?1:pixel",
    ],
)
def test_only_a_map_of_colours_is_baked(picture, chain):
    assert "a LUT" in shdc("run", *chain.split("|"), "-o", "look.cube", status=2).stderr
    assert not Path("look.cube").exists()


def addressed(index, size, mode):
    if mode == "Mirror":
        index = np.minimum(index % (2 * size), 2 * size - 1 - index % (2 * size))
    return index % size if mode == "Wrap" else np.clip(index, 0, size - 1)


@pytest.mark.parametrize(
    "modes", [("Clamp", "Wrap", "Mirror"), ("Border", "Mirror", "Wrap"), ("Wrap", "Border", "Border")]
)
@pytest.mark.parametrize("smooth", [False, True])
def test_sampling_a_volume(picture, any_engine, modes, smooth):
    volume, size = noise(3, 4, 5, 4, seed=3), np.array([5, 4, 3])
    save("volume.png", volume.reshape(12, 5, 4))
    states = "".join(f"Address{axis} = {mode};" for axis, mode in zip("UVW", modes))
    shader = f"""Texture3D volume < int depth = 3; >; sampler src;
        sampler3D state = sampler_state {{ Texture = <volume>; Filter = {"Linear" if smooth else "Point"}; {states} }};
        float4 main(float2 uv : TEXCOORD) : COLOR {{
            float3 at = (round(tex2D(src, uv).rgb * 255) + 0.5 - 64) / 128;
            return uv.x < 0.3 ? tex3D(state, at) : uv.x < 0.6 ? tex3Dlod(state, float4(at, 0))
                 : volume.Sample(state, at - float3(0, 0.25, 0), int3(0, 1, 0)); }}"""
    got = floats(write("a.fx", shader), "-i", "in.png", "-t", "volume=volume.png", any_engine, width=37)
    at = (picture[..., :3] + 0.5 - 64) / 128 * size - (0.5 if smooth else 0)
    wanted = 0
    for corner in itertools.product([0, 1], repeat=3) if smooth else [0]:
        index = np.floor(at).astype(int) + corner
        weight = np.prod(1 - np.abs(at - index), -1) if smooth else 1
        for n, mode in enumerate(modes):
            weight = weight * ((mode != "Border") | ((index[..., n] >= 0) & (index[..., n] < size[n])))
        x, y, z = (addressed(index[..., n], size[n], modes[n]) for n in range(3))
        wanted = wanted + weight[..., None] * volume[z, y, x] / 255
    assert_near(got, wanted, 1e-5)


def test_loading_from_a_volume(any_engine):
    volume = noise(2, 2, 2, 4)
    save("volume.png", volume.reshape(4, 2, 4))
    shader = """Texture3D volume; float4 main(float2 xy : VPOS) : COLOR {
        uint3 size; volume.GetDimensions(size.x, size.y, size.z);
        return volume.Load(int4(xy.x - 1, xy.y % 4 - 1, floor(xy.y / 4) - 1, 0)) * dot(size, 1) / 6; }"""
    got = floats(write("a.fx", shader), "--size=4x16", "-t", "volume=volume.png", any_engine, width=4)
    assert_near(255 * got.reshape(4, 4, 4, 4), np.pad(volume, [(1, 1)] * 3 + [(0, 0)]), 1e-3)
