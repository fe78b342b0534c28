"""Times the shaders in a folder against llvmpipe: MPC's (.hlsl), OBS's (.shader), Shadertoy's and mpv's (.glsl)."""
import argparse
import json
import multiprocessing
import statistics
import tempfile
import timeit
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from glsl_players import Mpv, Shadertoy
from llvmpipe import Llvmpipe, Pixels, Refused, Values, run
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
SHDC = ROOT / "build/bin/shdc"
HOSTS = {".hlsl": "mpc", ".shader": "obs", ".glsl": "auto"}
BLOCK = 24
LARGEST_MEAN_ERROR = 2
MOST_SECONDS = 40


@dataclass
class Row:
    compile_ms: float
    ours_ms: float
    peer_ms: float

    @property
    def speed(self) -> float:
        return self.peer_ms / self.ours_ms


def block_means(pixels: Pixels) -> Pixels:
    """Noise from a hash differs between any two compilers, but its mean does not."""
    return np.asarray(Image.fromarray(pixels[..., :3]).reduce(BLOCK))


def peer_for(path: Path, host: str, pixels: Pixels, parameters: Values) -> Llvmpipe:
    if host in ("mpv", "shadertoy"):
        return (Mpv if host == "mpv" else Shadertoy)(pixels, path.read_text("utf-8-sig", "ignore"))
    peer = Llvmpipe(pixels)
    peer.use(path, host == "obs", parameters)
    return peer


def time_peer(path: Path, host: str, picture: Path, parameters: Values) -> tuple[float, Pixels]:
    peer = peer_for(path, host, np.asarray(Image.open(picture)), parameters)
    peer.draw()
    return 1000 * min(timeit.repeat(peer.draw, number=1, repeat=2)), block_means(peer.picture())


def measure(path: Path, picture: Path, backend: str) -> Row:
    shader = [path, "--host", HOSTS[path.suffix]]
    job = [*shader, "-i", picture, "--backend", backend, "--threads", "1"]
    info = json.loads(run(SHDC, "info", *shader, "--json"))
    defaults = {parameter["name"]: np.ravel(parameter["default"]).tolist() for parameter in info["parameters"]}
    if info["host"] == "shadertoy":
        job += [f"-tiChannel{n}={picture}" for n in (1, 2, 3)]
    with multiprocessing.Pool(1) as process:  # nothing else can stop Mesa
        try:
            peer_ms, theirs = process.apply_async(time_peer, (path, info["host"], picture, defaults)).get(MOST_SECONDS)
        except multiprocessing.TimeoutError:
            raise Refused(f"llvmpipe takes over {MOST_SECONDS} s") from None

    output = picture.with_name("output.png")
    run(SHDC, "run", *job, "-o", output)
    ours = block_means(np.asarray(Image.open(output).convert("RGBA")))
    error = np.abs(ours.astype(int) - theirs).mean() if ours.shape == theirs.shape else 255
    if error > LARGEST_MEAN_ERROR:
        raise Refused(f"the pictures differ by {error:.1f} codes")

    report = json.loads(run(SHDC, "bench", *job, "--json"))
    return Row(report["compile_ms"], report["frame_ms_min"], peer_ms)


def summary(rows: list[Row], left_out: int) -> str:
    speeds = [row.speed for row in rows]
    nine_in_ten = np.quantile([row.compile_ms for row in rows], 0.9)
    return (
        f"{len(rows)} shaders run {statistics.geometric_mean(speeds):.1f} times as fast as llvmpipe (geometric mean), "
        f"and the slowest {min(speeds):.1f} times. Nine in ten compile within {nine_in_ten:.1f} ms. "
        f"{left_out} are left out."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--backend", default="auto", help="shd's; llvmpipe uses AVX2 at most")
    parser.add_argument("--size", default="1920x1080", help="of the input")
    arguments = parser.parse_args()
    paths = sorted(path for path in arguments.folder.rglob("*") if path.suffix in HOSTS)
    photo = Image.open(ROOT / "samples/balloons.png").convert("RGBA").resize(tuple(map(int, arguments.size.split("x"))))
    rows = []
    print("| Shader | shd, ms | llvmpipe, ms | Times as fast | Compile, ms |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        picture = Path(folder, "input.png")
        photo.save(picture)
        for path in paths:
            try:
                rows.append(row := measure(path, picture, arguments.backend))
                cells = f"{row.ours_ms:.2f} | {row.peer_ms:.1f} | {row.speed:.1f} | {row.compile_ms:.1f}"
            except Refused as reason:
                cells = f"{reason} | | |"
            print(f"| {path.relative_to(arguments.folder)} | {cells} |", flush=True)
    if not rows:
        parser.exit(1, f"no shader in {arguments.folder} could be compared\n")
    print("\n" + summary(rows, len(paths) - len(rows)))


if __name__ == "__main__":
    main()
