"""How long the editor takes from a key or a slider's move to the new 1080p picture, in headless Chromium.

The peer is the least that any page could do: fetch as many bytes from a server that has them ready, and paint them.
"""
import http.server
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests/command"))
from editor import Page, chromium, serving, until  # noqa: E402

SIZE = 1920, 1080
TRIALS = 40

# From the key's own time stamp to a task after the frame that follows the painting.
STOPWATCH = """
window.times = [];
let pressed;
addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
const paint = CanvasRenderingContext2D.prototype.putImageData;
CanvasRenderingContext2D.prototype.putImageData = function (...given) {
  paint.apply(this, given);
  requestAnimationFrame(() => setTimeout(() => times.push(performance.now() - pressed)));
};"""

PEER_PAGE = b"""<canvas width=1920 height=1080 style="width: 712px"></canvas><script>
onkeydown = async () => {
  const pixels = new Uint8ClampedArray(await (await fetch("pixels")).arrayBuffer());
  document.querySelector("canvas").getContext("2d").putImageData(new ImageData(pixels, 1920), 0, 0);
};</script>"""


def peer_server(pixels: bytes) -> http.server.HTTPServer:
    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self) -> None:
            body = pixels if self.path == "/pixels" else PEER_PAGE
            self.send_response_only(200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Content-Type", "text/html" if body is PEER_PAGE else "application/octet-stream")
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write(body)

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def time_keys(browser, keys: list[str]) -> list[float]:
    browser.execute_script(STOPWATCH)
    for trial in range(TRIALS):
        browser.switch_to.active_element.send_keys(keys[trial % len(keys)])
        time.sleep(0.3)  # the driver must not compete for the processor
        until(lambda: browser.execute_script("return times.length") > trial)
    return sorted(browser.execute_script("return times"))


def main() -> None:
    left, right, backspace = "\ue012", "\ue014", "\ue003"
    picture = Image.open(ROOT / "samples/balloons.png").convert("RGBA").resize(SIZE)
    with tempfile.NamedTemporaryFile(suffix=".png") as file, chromium() as browser:
        picture.save(file.name)
        browser.get(f"http://127.0.0.1:{peer_server(picture.tobytes()).server_port}/")
        rows = {"The peer": time_keys(browser, ["a"])}
        for shader in ["grayscale", "colorkey", "gaussian_blur"]:
            with serving(str(ROOT / "build/bin/shdc"), shader, "-i", file.name) as server:
                Page(browser, server).go_to_end_of(1)
                rows[f"`{shader}`, a key"] = time_keys(browser, [".", backspace])
                slider = Page(browser, server).find("#controls [type=range]")
                browser.execute_script("arguments[0].focus()", slider)
                rows[f"`{shader}`, a slider"] = time_keys(browser, [right, left])

    print("| | Median, ms | Slowest, ms | Median over the peer's |\n|---|--:|--:|--:|")
    for name, times in rows.items():
        median = statistics.median(times)
        print(f"| {name} | {median:.0f} | {times[-1]:.0f} | {median / statistics.median(rows['The peer']):.2f} |")


if __name__ == "__main__":
    main()
