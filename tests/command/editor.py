"""Drives `shdc edit`, and its page in headless Chromium."""
import base64
import contextlib
import http.client
import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np


class Server:
    def __init__(self, address):
        self.address = address
        self.host, self.token = urlsplit(address)[1:3]

    def ask(self, path, body=None, headers={}):
        """The status and the body. A relative path lies under the token."""
        with contextlib.closing(http.client.HTTPConnection(self.host, timeout=60)) as connection:
            connection.request("GET" if body is None else "POST", os.path.join(self.token, path), body, headers)
            reply = connection.getresponse()
            return reply.status, reply.read()

    def post(self, route, text, values=(), frame=0, target="", **more):
        scene = {"text": text, "values": values, "frame": frame, "target": target}
        return self.ask(route, json.dumps({"page": "a", "serial": 0, "input_key": "", "scene": scene, **more}))

    def preview(self, text, **scene):
        """The facts, and the output's codes if there are any."""
        status, body = self.post("preview", text, **scene)
        assert status == 200, body
        head, pixels = body.split(b"\n", 1)
        facts = json.loads(head)
        if "output" not in facts:
            return facts, None
        shape = facts["output"]["height"], facts["output"]["width"], 4
        return facts, np.frombuffer(pixels, np.uint8, np.prod(shape)).reshape(shape).astype(int)


@contextlib.contextmanager
def serving(program, *arguments):
    command = [program, "edit", "--no-browser", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            assert address, "the editor did not start"
            server = Server(address)
            server.process = process
            yield server
        finally:
            process.terminate()


def chromium(size=(1366, 768), scale=1):
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "disable-gpu", "disable-dev-shm-usage", "disable-component-update", "disable-quic"]:
        options.add_argument("--" + flag)
    options.add_argument(f"--force-device-scale-factor={scale}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")  # offline
    browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    resize(browser, *size, scale)
    return browser


def resize(browser, width, height, scale=1):
    metrics = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


class Firefox:
    """Debian has no geckodriver, so this speaks Marionette: JSON after its length, on a port of the browser's own."""

    def __init__(self, port):
        self.stream = socket.create_connection(("127.0.0.1", port), timeout=60).makefile("rwb")
        self.receive()
        self.send("NewSession", unhandledPromptBehavior="accept")

    def receive(self):
        return json.loads(self.stream.read(int(b"".join(iter(lambda: self.stream.read(1) or b":", b":")))))

    def send(self, command, **parameters):
        message = json.dumps([0, 0, "WebDriver:" + command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        error, result = self.receive()[2:]
        assert not error, error
        return result.get("value")

    def get(self, address):
        self.send("Navigate", url=address)

    def execute_script(self, script, *arguments):
        return self.send("ExecuteScript", script=script, args=arguments)

    def act(self, command, selector, **more):
        [element] = self.send("FindElement", using="css selector", value=selector).values()
        self.send("Element" + command, id=element, **more)


@contextlib.contextmanager
def firefox(downloads):
    profile = Path("profile").absolute()
    profile.mkdir()
    settings = {"marionette.port": 0, "browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    settings |= {"browser.download.alwaysOpenPanel": False, "network.dns.disabled": True}  # offline
    (profile / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in settings.items()))
    command = ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, env={**os.environ, "HOME": str(profile)}) as process:
        try:
            port = profile / "MarionetteActivePort"
            yield Firefox(int(until(lambda: port.exists() and port.read_text(), 90)))
        finally:
            process.terminate()


def until(condition, seconds=20):
    end = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < end, "it did not come true"
        time.sleep(0.02)
    return outcome


class Page:
    EDITOR = "document.querySelector('.CodeMirror').CodeMirror"

    def __init__(self, browser, server):
        self.browser, self.server, self.run = browser, server, browser.execute_script
        browser.get(server.address)
        until(lambda: self.says("#picture-facts"))

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def all_say(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def says(self, selector):
        return " ".join(self.all_say(selector))

    def press(self, label):
        self.browser.find_element("xpath", f"//button[text()='{label}' or b='{label}']").click()

    def type(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    def control(self, key):
        self.type("\ue009" + key)

    @property
    def text(self):
        return self.run(f"return {self.EDITOR}.getValue()")

    def go_to_end_of(self, line):
        self.run(f"{self.EDITOR}.focus(); {self.EDITOR}.setCursor({{ line: {line - 1} }})")

    def paste(self, text):
        self.run(f"{self.EDITOR}.focus(); {self.EDITOR}.setValue(arguments[0])", text)

    def reload(self):
        self.browser.refresh()
        until(lambda: self.says("#picture-facts"))

    def box(self, selector):
        return self.run("return document.querySelector(arguments[0]).getBoundingClientRect()", selector)

    def mouse(self, type, x, y, **more):
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": "mouse" + type, "x": x, "y": y, **more})

    def point_at(self, canvas, u, v):
        """Gives the place in the window."""
        box = self.box(canvas)
        at = box["x"] + u * box["width"], box["y"] + v * box["height"]
        self.mouse("Moved", *at)
        return at

    def reads(self, row):
        """The readout's pixel and its values, taken at one time."""
        place, *values = self.all_say(f"#{row}-values :is(.position, td)")
        return (tuple(map(int, place.split(","))), np.array(values, float)) if place else (None, None)

    def drop(self, path):
        drag = {"x": 200, "y": 200, "data": {"items": [], "files": [os.path.abspath(path)], "dragOperationsMask": 1}}
        for type in ["dragEnter", "dragOver", "drop"]:
            self.browser.execute_cdp_cmd("Input.dispatchDragEvent", {"type": type, **drag})

    def run_copied_command(self, folder=None):
        permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"]
        self.browser.execute_cdp_cmd("Browser.grantPermissions", {"permissions": permissions})
        self.press("Copy command")
        until(lambda: self.says("#toast").startswith("Copied"))
        command = self.run("return navigator.clipboard.readText()")
        assert ("path/to/" in command) == ("in place of path/to/" in self.says("#toast")) == (folder is not None)
        path = f"{Path(self.server.process.args[0]).parent}:{os.environ['PATH']}"
        subprocess.run(command.replace("path/to/", folder or ""), shell=True, check=True, env={"PATH": path})
        return command

    def pixels(self, canvas="after"):
        read = """const canvas = document.getElementById(arguments[0]);
                  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
                  return [canvas.width, btoa(Array.from(data, (code) => String.fromCharCode(code)).join(""))];"""
        width, data = self.run(read, canvas)
        return np.frombuffer(base64.b64decode(data), np.uint8).reshape(-1, width, 4).astype(int)

    def shows(self, rgb, canvas="after"):
        """Waits for these colours, rounded."""
        until(lambda: (got := self.pixels(canvas)[..., :3]).shape == rgb.shape and np.abs(got - rgb).max() <= 0.51)
