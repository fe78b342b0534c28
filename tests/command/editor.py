"""Drives `shdc edit`, and its page in headless Chromium."""
import base64
import contextlib
import http.client
import json
import os
import shutil
import subprocess
import time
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

    def post(self, route, text, values=(), frame=0, **more):
        scene = {"text": text, "values": values, "frame": frame}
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


def chromium(size=(1366, 768)):
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "disable-gpu", "disable-dev-shm-usage", "disable-component-update", "disable-quic"]:
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")  # offline
    browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    return browser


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

    def pixels(self, canvas="after"):
        read = """const canvas = document.getElementById(arguments[0]);
                  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
                  return [canvas.width, btoa(Array.from(data, (code) => String.fromCharCode(code)).join(""))];"""
        width, data = self.run(read, canvas)
        return np.frombuffer(base64.b64decode(data), np.uint8).reshape(-1, width, 4).astype(int)

    def shows(self, rgb, canvas="after"):
        """Waits for these colours, rounded."""
        until(lambda: (got := self.pixels(canvas)[..., :3]).shape == rgb.shape and np.abs(got - rgb).max() <= 0.51)
