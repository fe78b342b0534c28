"""What rides with a picture: its profile, EXIF, XMP, IPTC, dpi and orientation."""
import io
import os
import struct
from pathlib import Path

import numpy as np
import pytest
from conftest import assert_near, ffmpeg, load, needs_codecs, needs_module, noise, save, shdc
from peers import HDR10, identity, make, png_chunks, profile, set_tags, tags, tool
from PIL import Image, ImageCms, ImageOps, PngImagePlugin, TiffImagePlugin

pytestmark = [needs_codecs, needs_module]

TYPES = ["png", "jpg", "tif", "webp"]
RECORDS = {
    "EXIF:Make": "Camera & Co",
    "EXIF:Artist": "Zoë",
    "EXIF:ExposureTime": 0.004,
    "EXIF:GPSLatitude": 48.5,
    "XMP:Title": "Ein <Bild> ✓",
    "XMP:Rating": 4,
}


def wide_profile():
    """sRGB's, with a redder red."""
    data = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red = int.from_bytes(data[data.index(b"rXYZ") + 4 :][:4], "big") + 8
    return data[:red] + struct.pack(">3i", 33758, 15807, -69) + data[red + 12 :]


PROFILE = wide_profile()


def photo(name, *assignments):
    Image.fromarray(noise(24, 40, 3).astype(np.uint8)).save(name, icc_profile=PROFILE, dpi=(300, 300), lossless=True)
    resolution = ["-EXIF:XResolution=300", "-EXIF:YResolution=300", "-EXIF:ResolutionUnit=2"]
    return set_tags(name, *[f"-{key}={value}" for key, value in RECORDS.items()], *resolution, *assignments)


def dpi(found):
    return found["PNG:PixelsPerUnitX"] * 0.0254 if found["File:FileType"] == "PNG" else found["EXIF:XResolution"]


@pytest.mark.parametrize("target", TYPES + ["avif"])
@pytest.mark.parametrize("source", TYPES)
def test_records_go_from_any_type_to_any(source, target):
    assert identity(photo("in." + source), "out." + target) == ""
    found = tags("out." + target)
    assert {key: found.get(key) for key in RECORDS} == RECORDS
    assert profile("out." + target) == PROFILE and round(dpi(found)) == 300


@pytest.mark.parametrize("kind", TYPES + ["avif"])
def test_a_photo_may_replace_itself(kind):
    identity(photo("in.png"), "a." + kind)
    before = tags("a." + kind)
    assert identity("a." + kind, "a." + kind) == ""
    after = tags("a." + kind)
    keys = [key for key in before if key.startswith(("EXIF", "XMP", "ICC")) and "Strip" not in key]
    assert len(keys) > 20 and [after.get(key) for key in keys] == [before[key] for key in keys]


@pytest.mark.parametrize("target", ["png", "jpg", "tif"])
def test_iptc_is_kept(target):
    identity(photo("in.jpg", "-IPTC:Keywords=harbour", "-IPTC:Keywords=dusk"), "a." + target)
    identity("a." + target, "b.jpg")
    assert tags("a." + target)["IPTC:Keywords"] == tags("b.jpg")["IPTC:Keywords"] == ["harbour", "dusk"]


def test_text_is_kept():
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", "A remark")
    text.add_text("parameters", "seed=7", zip=True)
    text.add_itxt("Author", "Zoë ✓")
    Image.new("RGB", (4, 4)).save("in.png", pnginfo=text)
    assert identity("in.png", "out.png") == ""
    assert Image.open("out.png").text == Image.open("in.png").text
    assert "the PNG's text" in identity("in.png", "out.jpg") and tags("out.jpg")["File:Comment"] == "A remark"


@pytest.mark.parametrize("target", TYPES)
def test_sizes_are_updated_and_thumbnails_go(target):
    thumbnail = Path(save("small.jpg", noise(8, 8, 3))).read_bytes()
    sizes = ["-EXIF:ExifImageWidth=40", "-EXIF:ExifImageHeight=24", "-XMP-exif:ExifImageWidth=40"]
    photo("in.jpg", *sizes, "-ThumbnailImage<=small.jpg", "-XMP-xmp:ThumbnailImage<=small.jpg")
    assert thumbnail in Path("in.jpg").read_bytes()
    shdc("run", "resize", "--size", "20x12", "-i", "in.jpg", "-o", "out." + target)
    found = tags("out." + target)
    assert [found[key] for key in ("EXIF:ExifImageWidth", "EXIF:ExifImageHeight", "XMP:ExifImageWidth")] == [20, 12, 20]
    assert not [key for key in found if "Thumbnail" in key] and thumbnail not in Path("out." + target).read_bytes()


@pytest.mark.parametrize("kind", TYPES)
def test_strip_keeps_only_what_affects_the_picture(kind):
    assert identity(photo("in." + kind, "-EXIF:Orientation=6"), "out." + kind, "--strip") == ""
    assert not set(RECORDS) & set(tags("out." + kind))
    assert profile("out." + kind) == PROFILE and Image.open("out." + kind).size == (24, 40)


@pytest.mark.parametrize("target", ["bmp", "tga", "gif", "ppm", "exr", "y4m", "mkv"])
def test_what_a_type_cannot_hold_is_named(target):
    said = identity(photo("in.jpg"), "out." + target)
    assert all(name in said for name in ["warning", "ICC", "EXIF", "XMP"])
    assert "EXIF" not in identity("in.jpg", "out." + target, "--strip")


@pytest.mark.parametrize("kind", ["png", "tif", "webp", "jfif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(kind, orientation):
    stored = Image.fromarray(noise(8, 24).astype(np.uint8)).convert("RGB")
    exif = Image.Exif()
    exif[0x112] = orientation
    exif[0x10F] = "Maker"
    stored.save("in." + kind, exif=exif, lossless=True, **({"quality": 100} if kind == "jfif" else {}))
    identity("in." + kind, "out.png")
    stored.info["exif"] = exif.tobytes()
    assert_near(load("out.png")[..., :3], np.asarray(ImageOps.exif_transpose(stored)), 2 if kind == "jfif" else 0)
    assert tags("out.png").get("EXIF:Orientation", 1) == 1 and tags("out.png")["EXIF:Make"] == "Maker"


@pytest.mark.parametrize("kind", ["png", "jpg", "tif"])
def test_the_two_resolutions_turn_with_the_picture(kind):
    Image.new("L", (8, 4)).save("in." + kind, dpi=(200, 100))
    shdc("run", "transpose", "-i", "in." + kind, "-o", "out." + kind)
    assert_near(Image.open("out." + kind).info["dpi"], [100, 200], 0.02)


def test_a_gray_profile_follows_the_picture_into_colour():
    identity(photo("in.png"), "gray.png", "--out-format", "gray")
    shdc("run", "-e", "pixel.g = 0", "-i", "gray.png", "-o", "out.png")
    spaces = [
        ImageCms.ImageCmsProfile(io.BytesIO(profile(name))).profile.xcolor_space for name in ("gray.png", "out.png")
    ]
    assert spaces == ["GRAY", "RGB "]


def test_a_pq_frame_says_so_in_png_and_back():
    make("in.mkv", "-an", "-c:v", "ffv1", "-pix_fmt", "yuv420p10le", "-vf", HDR10)
    identity("in.mkv", "a.png", "--frames", "0:1")
    identity("a.png", "b.png")
    assert png_chunks("a.png")["cICP"] == png_chunks("b.png")["cICP"] == bytes([9, 16, 0, 1])
    assert "primaries and transfer" in identity("a.png", "c.jpg")


def test_damaged_exif_is_named_and_the_picture_stays():
    Image.new("RGB", (4, 4), (9, 99, 199)).save("in.png", exif=b"II*\0\xff\xff\xff\x7f" + bytes(40))
    identity("in.png", "out.png")
    assert load("out.png")[0, 0].tolist() == [9, 99, 199, 255]


def test_what_follows_a_jpeg_is_not_lost_in_place():
    both = Path(save("a.jpg", noise(8, 8, 3))).read_bytes() + Path(make("clip.mp4")).read_bytes()
    Path("a.jpg").write_bytes(both)
    assert "motion photo" in identity("a.jpg", "b.jpg") and "motion photo" in identity("a.jpg", "a.jpg", status=2)
    assert Path("a.jpg").read_bytes() == both and sorted(os.listdir()) == ["a.jpg", "b.jpg", "clip.mp4"]


def test_unknown_data_after_a_jpeg_is_named():
    data = Path(save("in.jpg", noise(8, 8, 3))).read_bytes()
    for trailer, is_named in [(b"Image_UTC_Data123SEFT", True), (bytes(99), False)]:
        Path("in.jpg").write_bytes(data + trailer)
        assert ("after the JPEG's end" in identity("in.jpg", "out.jpg")) == is_named


@pytest.mark.parametrize("kind", ["jpg", "png", "tif"])
def test_a_damaged_profile_takes_nothing_along(kind):
    exif = Image.Exif()
    exif[0x112], exif[0x10F] = 6, "Maker"
    Image.new("RGB", (8, 4)).save("in." + kind, exif=exif, icc_profile=PROFILE[:-4])
    assert "damaged" in identity("in." + kind, "out.png") or profile("out.png") == PROFILE[:-4]
    assert Image.open("out.png").size == (4, 8) and tags("out.png")["EXIF:Make"] == "Maker"


def test_damaged_xmp_is_named():
    Path("in.jpg").write_bytes(Path(photo("in.jpg")).read_bytes().replace(b"</rdf:RDF>", b"</rdf:RDX>"))
    assert "XMP data, which is damaged" in identity("in.jpg", "out.jpg") and tags("out.jpg")["EXIF:Artist"] == "Zoë"


def test_a_heic_has_its_records_and_colour_tags():
    tool("heif-enc", save("a.png", noise(64, 64, 3)), "-o", "in.heic")
    # It writes no tags. They take the place of the depths and of a brand, so that the picture's offset stays.
    data = bytearray(Path("in.heic").read_bytes().replace(b"miaf", b"", 1))
    at = data.index(b"pixi") - 4
    data[at : at + 16] = struct.pack(">I8s3HBx", 20, b"colrnclx", 9, 18, 6, 128)
    for box, change in [(b"ftyp", -4), (b"meta", 4), (b"iprp", 4), (b"ipco", 4)]:
        at = data.index(box) - 4
        struct.pack_into(">I", data, at, struct.unpack_from(">I", data, at)[0] + change)
    Path("in.heic").write_bytes(data)
    identity(set_tags("in.heic", "-XMP:Rating=4"), "out.png")
    assert tags("out.png")["XMP:Rating"] == 4 and png_chunks("out.png")["cICP"][:2] == bytes([9, 18])


def test_a_gif_has_its_records():
    Path("wide.icc").write_bytes(PROFILE)
    set_tags(save("in.gif", noise(8, 8)), "-XMP:Rating=4", "-ICC_Profile<=wide.icc")
    assert identity("in.gif", "out.png") == "" and tags("out.png")["XMP:Rating"] == 4 and profile("out.png") == PROFILE
    assert "the ICC colour profile and the XMP data" in identity("in.gif", "out.gif")


def test_a_jpeg_2000_has_its_records():
    ffmpeg("-i", save("in.png", noise(8, 8, 3)), "in.jp2")
    assert identity(set_tags("in.jp2", "-XMP:Rating=4", "-EXIF:Artist=Someone"), "out.png") == ""
    assert {"XMP:Rating": 4, "EXIF:Artist": "Someone"}.items() <= tags("out.png").items()


def test_the_tags_of_later_pages_are_kept_or_named():
    page = Image.new("L", (4, 4))
    page.save("in.tif", save_all=True, append_images=[page], tiffinfo={65000: "private", 315: "Someone"})
    assert "tag 65000" in identity("in.tif", "out.tif")
    result = Image.open("out.tif")
    assert result.tag_v2[65000] == "private"
    result.seek(1)
    assert result.tag_v2[315] == "Someone"


def test_a_geotiffs_position_is_kept_only_with_its_size():
    place = TiffImagePlugin.ImageFileDirectory_v2()
    place[33550], place.tagtype[33550] = (10.0, 10.0, 0.0), 12
    Image.new("L", (8, 8)).save("in.tif", tiffinfo=place)
    assert identity("in.tif", "out.tif") == "" and Image.open("out.tif").tag_v2[33550] == (10, 10, 0)
    assert "GeoTIFF" in shdc("run", "resize", "--size", "4x4", "-i", "in.tif", "-o", "out.tif").stderr
    assert 33550 not in Image.open("out.tif").tag_v2


def test_a_radiance_header_is_kept():
    data = b"#?RADIANCE\nEXPOSURE=2\nPIXASPECT=2\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x81"
    Path("in.hdr").write_bytes(data)
    assert identity("in.hdr", "out.hdr") == "" and Path("out.hdr").read_bytes() == data
    assert "exposure" in identity("in.hdr", "out.exr")


@pytest.mark.parametrize("comment, encoding", [("日本語", "utf-8"), ("Zoë", "latin-1")])
def test_a_comment_keeps_its_letters(comment, encoding):
    Image.new("L", (4, 4)).save("in.jpg", comment=comment.encode(encoding))
    identity("in.jpg", "a.png")
    assert Image.open("a.png").text == {"Comment": comment}
    assert identity("a.png", "b.jpg") == "" and Image.open("b.jpg").info["comment"].decode().rstrip("\0") == comment
