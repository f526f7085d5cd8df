"""The real window, on a virtual display, driven by real clicks and keys."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from neat_novelty.bunnies.parameters import Parameters
from neat_novelty.bunnies.world import World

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
def watch(screen):
    command = [sys.executable, "-c", SPY, "bunnies", "watch", "--seed", "3", "--skip", "300"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        yield process
        process.kill()


def test_pause_step_and_inspect_a_bunny(watch, screen):
    shown = screen.when(lambda s: s["mapped"] and s["time"] > 302)  # it runs by itself
    screen.click(shown["buttons"]["Pause"])
    paused_at = screen.when(lambda s: "Run" in s["buttons"])["time"]
    time.sleep(0.5)
    screen.click(shown["buttons"]["Step"])
    shown = screen.when(lambda s: s["time"] > paused_at)
    assert shown["time"] == paused_at + 1
    assert shown["caption"].startswith("Click a bunny")

    # The same world with no window: watching must not change what happens.
    twin = World(Parameters(), 3)
    for _ in range(shown["time"]):
        twin.step()
    cells = [bunny.cell for bunny in twin.bunnies]
    index = next(i for i in range(1, len(cells)) if cells.count(cells[i]) == 1)
    bunny = twin.bunnies[index]

    screen.click(shown["bunnies"][index])
    shown = screen.when(lambda s: s["units"])
    state = bunny.sensory_state()
    assert shown["inputs"] == [str(on) for on in state]
    assert shown["outputs"][5::4] == [f"{q:.2f}" for q in bunny.run_network(state)]
    assert shown["outputs"][7::4] == ["–" if t is None else f"{t:.2f}" for t in bunny.target]

    for unit, name in (3, "eat"), (0, "move"):
        screen.click(shown["units"][unit])
        shown = screen.when(lambda s, name=name: name in s["title"])
        weights = [float(text) for text in shown["weights"]]
        assert weights == pytest.approx(bunny.network.weights[unit, :-1], abs=0.051)

    screen.click(shown["buttons"]["200"])
    screen.when(lambda s: s["time"] == paused_at + 201)
    screen.key("Right")
    screen.when(lambda s: s["time"] == paused_at + 202)
    screen.key("space")
    screen.when(lambda s: s["time"] > paused_at + 203)
    screen.key("q")
    assert (watch.communicate(timeout=60)[1], watch.returncode) == ("", 0)
    assert not Path("runs").exists()


def test_ctrl_c_while_the_window_is_busy(watch, screen):
    screen.when(lambda s: s["time"] > 302)
    screen.click(screen.when(lambda s: s["mapped"])["buttons"]["200"])
    time.sleep(0.05)
    watch.send_signal(signal.SIGINT)
    assert (watch.communicate(timeout=60)[1], watch.returncode) == ("Interrupted.\n", 130)
