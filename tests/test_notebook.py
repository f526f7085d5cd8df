"""The tutorial's notebook, and what else displays itself, in a real kernel."""

import base64
import io
import pickle
import re
from pathlib import Path

import pytest
from PIL import Image

from neat_novelty import InputError, Outcome, Task, search

nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")

NOTEBOOK = Path(__file__).parent.parent / "docs" / "tutorials" / "notebook.ipynb"
MORE = {
    "program": 'program = search("ant-santa-fe", seed=1, evaluations=50).program\nprogram',
    "twice": "program.draw()\nresult.network.draw()\nprint('after')",
    "own": """
from neat_novelty import Outcome, Task
task = Task(lambda network: Outcome(network.activate([1]), 0), 1, 1)
task.name = "<b>mine</b>"
search(task, "objective", seed=1, evaluations=20)
""",
}


def pictures(cell):
    data = [output.get("data", {}) for output in cell.outputs]
    found = [item["image/png"] for item in data if "image/png" in item]
    found += re.findall(r'base64,([^"]+)', page(cell))
    return [Image.open(io.BytesIO(base64.b64decode(text))) for text in found]


def page(cell):
    return "".join(output.get("data", {}).get("text/html", "") for output in cell.outputs)


def printed(cell):
    return "".join(output.get("text", "") for output in cell.outputs)


def test_the_notebook_runs_and_shows_what_its_text_says(tmp_path, monkeypatch):
    for name in "IPYTHONDIR", "JUPYTER_RUNTIME_DIR":
        monkeypatch.setenv(name, str(tmp_path / ".jupyter"))
    monkeypatch.delenv("MPLBACKEND")  # the kernel has its own
    notebook = nbformat.read(NOTEBOOK, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    checks = "print(by_novelty.solved, by_objective.solved, novelty.getArchiveSize() < 50)"
    notebook.cells += map(nbformat.v4.new_code_cell, [checks, *MORE.values()])
    nbclient.NotebookClient(notebook, timeout=600).execute()
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    _, _, xor, network, _, _, novelty, _, comparison, checks, program, twice, own = code

    assert [len(pictures(cell)) for cell in code] == [1, 0, 1, 1, 0, 1, 1, 1, 3, 0, 1, 2, 1]
    assert printed(checks) == "True False True\n"
    assert re.search(r"<td>1000</td><td>yes</td><td>[\d,]+</td>", page(xor))
    assert "bias" in page(network) and "weight" in page(network)
    assert re.search(r"100%.*evaluations, best", printed(novelty))
    assert "24 of 24 runs" in printed(comparison) and "<table>" in page(comparison)
    assert "<pre>" in page(program) and printed(twice) == "after\n"
    assert "&lt;b&gt;mine" in page(own) and "<b>" not in page(own)
    assert [path.name for path in tmp_path.iterdir()] == [".jupyter"]


def test_with_no_notebook_or_display_a_picture_is_a_file(capsys):
    result = search(Task(lambda network: Outcome(network.activate([1]), 0), 1, 1), "random", 1, 20)
    assert capsys.readouterr() == ("", "")
    assert result.plot().axes and result.network.draw().axes and result.plot("mine.svg")
    assert sorted(map(str, Path().iterdir())) == ["mine.svg", "network.png", "run.png"]
    assert "Wrote run.png" in capsys.readouterr().out

    copy = pickle.loads(pickle.dumps(result))  # though its task, a lambda, cannot be pickled
    assert copy.record() == result.record() and copy._repr_html_() is None
    with pytest.raises(InputError, match="pickle"):
        copy.plot()
