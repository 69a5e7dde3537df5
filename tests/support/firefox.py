"""Driving the system's Firefox by WebDriver BiDi, which needs no driver program. Playwright drives only its own."""

import json
import subprocess
from contextlib import contextmanager

from websockets.sync.client import connect

TAB, ENTER, ESCAPE, BACKSPACE, RIGHT = "\ue004", "\ue006", "\ue00c", "\ue003", "\ue014"

_UNTIL = """new Promise(done => {
    const end = Date.now() + 30000;
    const look = () => { const value = %s; value || Date.now() > end ? done(value) : setTimeout(look, 20); };
    look();
})"""


class Firefox:
    def __init__(self, socket):
        self._socket, self._sent, self.logged = socket, 0, []
        self._ask("session.new", capabilities={})
        self._ask("session.subscribe", events=["log.entryAdded"])
        self._tab = self._ask("browsingContext.create", type="tab")["context"]
        self.resize(1280)

    def resize(self, width):
        self._ask("browsingContext.setViewport", context=self._tab, viewport={"width": width, "height": 720})

    def _ask(self, method, **params):
        self._sent += 1
        self._socket.send(json.dumps({"id": self._sent, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(timeout=120))).get("id") != self._sent:
            self.logged.append(message)
        assert message["type"] == "success", message
        return message["result"]

    def open(self, address):
        for url in ("about:blank", address):  # or one that differs only after the # would not be loaded afresh
            self._ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")
        self.until("document.querySelector('#found').textContent")

    def value(self, script):
        expression = f"Promise.resolve({script}).then(value => JSON.stringify(value ?? null))"
        answer = self._ask("script.evaluate", expression=expression, target={"context": self._tab}, awaitPromise=True)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def until(self, script):
        assert self.value(_UNTIL % script), script

    def shows(self, selector, text):
        self.until(f"document.querySelector({json.dumps(selector)})?.innerText.includes({json.dumps(text)})")

    def each(self, selector, attribute):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map(each => each.{attribute})")

    def focus(self, selector):
        self.value(f"document.querySelector({json.dumps(selector)}).focus()")

    def press(self, keys):
        self._act("key", [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")])

    def click(self, selector):
        found = f"document.querySelector({json.dumps(selector)})"
        box = self.value(f"({found}.scrollIntoView({{block: 'center'}}), {found}.getBoundingClientRect())")
        move = {"type": "pointerMove", "x": int(box["x"]) + 6, "y": int(box["y"]) + 6}
        self._act("pointer", [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}])

    def _act(self, kind, actions):
        self._ask("input.performActions", context=self._tab, actions=[{"type": kind, "id": kind, "actions": actions}])


@contextmanager
def started(program, profile):
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "WebDriver BiDi listening" in line)
            with connect(f"{address}/session", proxy=None, open_timeout=120) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
