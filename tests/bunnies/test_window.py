"""The real window, on a virtual display, driven by real clicks and keys."""

import json
import shutil
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import pytest

from neat_novelty.bunnies.parameters import Parameters
from neat_novelty.bunnies.world import World

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool") and find_spec("_tkinter")),
    reason="needs Xvfb, xdotool and Tk",
)

# Runs the command as it is. After each redraw it writes what is on the screen, and where.
SPY = """
import json, sys
from neat_novelty.bunnies.window import Window
from neat_novelty.cli import main
from neat_novelty.base.files import write_text

def report(window):
    widget = window.figure.canvas.get_tk_widget()
    def on_screen(transform, point):
        x, y = transform.transform(point)
        return [round(widget.winfo_rootx() + x),
                round(widget.winfo_rooty() + widget.winfo_height() - y)]
    buttons = window.player.buttons
    write_text("screen.json", json.dumps({
        "mapped": widget.winfo_viewable(),
        "time": int(window.map.get_title().split()[1].replace(",", "")),
        "caption": window.caption.get_text(),
        "buttons": {b.label.get_text().split()[0]: on_screen(b.ax.transAxes, (0.5, 0.5))
                    for b in buttons},
        "bunnies": [on_screen(window.map.transData, (b.cell.real, b.cell.imag))
                    for b in window.world.bunnies],
        "units": [on_screen(window.outputs.transData, point)
                  for dots in window.outputs.collections for point in dots.get_offsets()],
        "title": window.weights.get_title(),
        **{name: [text.get_text() for text in getattr(window, name).texts]
           for name in ("inputs", "outputs", "weights")},
    }))

def show(window, show=Window.show):
    window.figure.canvas.mpl_connect("draw_event", lambda _: report(window))
    show(window)

Window.show = show
sys.exit(main())
"""


@pytest.fixture
def display(monkeypatch):
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            number = int(server.stdout.readline())
            monkeypatch.setenv("DISPLAY", f":{number}")
            monkeypatch.setenv("MPLBACKEND", "TkAgg")
            yield
        finally:
            server.terminate()


@pytest.fixture
def watch(display):
    command = [sys.executable, "-c", SPY, "bunnies", "watch", "--seed", "3", "--skip", "300"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        yield process
        process.kill()


def screen_when(condition):
    screen, deadline = None, time.monotonic() + 90
    while time.monotonic() < deadline:
        if Path("screen.json").exists():
            screen = json.loads(Path("screen.json").read_text())
            if condition(screen):
                return screen
        time.sleep(0.05)
    pytest.fail(f"the window never got there: {screen}")


def xdotool(*arguments):
    subprocess.run(["xdotool", *map(str, arguments)], check=True, timeout=60)


def click(point):
    xdotool("mousemove", *point, "click", 1)


def test_pause_step_and_inspect_a_bunny(watch):
    screen = screen_when(lambda s: s["mapped"] and s["time"] > 302)  # it runs by itself
    click(screen["buttons"]["Pause"])
    paused_at = screen_when(lambda s: "Run" in s["buttons"])["time"]
    time.sleep(0.5)
    click(screen["buttons"]["Step"])
    screen = screen_when(lambda s: s["time"] > paused_at)
    assert screen["time"] == paused_at + 1
    assert screen["caption"].startswith("Click a bunny")

    # The same world with no window: watching must not change what happens.
    twin = World(Parameters(), 3)
    for _ in range(screen["time"]):
        twin.step()
    cells = [bunny.cell for bunny in twin.bunnies]
    index = next(i for i in range(1, len(cells)) if cells.count(cells[i]) == 1)
    bunny = twin.bunnies[index]

    click(screen["bunnies"][index])
    screen = screen_when(lambda s: s["units"])
    state = bunny.sensory_state()
    assert screen["inputs"] == [str(on) for on in state]
    assert screen["outputs"][5::4] == [f"{q:.2f}" for q in bunny.run_network(state)]
    assert screen["outputs"][7::4] == ["–" if t is None else f"{t:.2f}" for t in bunny.target]

    for unit, name in (3, "eat"), (0, "move"):
        click(screen["units"][unit])
        screen = screen_when(lambda s, name=name: name in s["title"])
        shown = [float(text) for text in screen["weights"]]
        assert shown == pytest.approx(bunny.network.weights[unit, :-1], abs=0.051)

    click(screen["buttons"]["200"])
    screen_when(lambda s: s["time"] == paused_at + 201)
    xdotool("key", "Right")
    screen_when(lambda s: s["time"] == paused_at + 202)
    xdotool("key", "space")
    screen_when(lambda s: s["time"] > paused_at + 203)
    xdotool("key", "q")
    assert (watch.communicate(timeout=60)[1], watch.returncode) == ("", 0)
    assert not Path("runs").exists()


def test_ctrl_c_while_the_window_is_busy(watch):
    screen_when(lambda s: s["time"] > 302)
    click(screen_when(lambda s: s["mapped"])["buttons"]["200"])
    time.sleep(0.05)
    watch.send_signal(signal.SIGINT)
    assert (watch.communicate(timeout=60)[1], watch.returncode) == ("Interrupted.\n", 130)
