"""Text in other encodings, and writes that stay in their folder."""

import os
import shutil
from pathlib import Path

import pytest

from neat_novelty import Network
from neat_novelty.base import files
from neat_novelty.base.folders import check_inside
from neat_novelty.errors import FileError
from neat_novelty.lab.datafile import read_data
from neat_novelty.lab.xor_config import CONFIG_XOR, load_xor_config
from neat_novelty.tasks import load_task

CHROMOSOME = Path(__file__).parents[1] / "samples" / "chromosome-v1.json"
NOTE = "# Größe à 5 °C\n"
TASK = "from neat_novelty import Task\ntask = Task(lambda network: 0, inputs=3, outputs=2)\n"
FORMATS = {
    "data": (NOTE + "1 2\n3 4.5\n", lambda: [list(p) for p in read_data("f.py").sets[0].points]),
    "maze": (NOTE + "1\n20 30\n0\n70 60\n0 0 99 0\n", lambda: load_task("maze:f.py").maze),
    "trail": ("3 2\n ##\n#\n", lambda: load_task("ant:f.py").food.tolist()),
    "config": (NOTE + CONFIG_XOR.read_text("utf-8"), lambda: load_xor_config("f.py")),
    "chromosome": (CHROMOSOME.read_text(), lambda: Network.load("f.py").to_data()),
    "task": (NOTE + TASK, lambda: load_task("f.py").shape),
}
links = pytest.mark.skipif(os.name != "posix", reason="makes symbolic links")


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be"), ("", "utf-16-le"), ("", "latin-1")],
)
def test_other_encodings_read_as_utf_8_does(name, mark, encoding):
    text, read = FORMATS[name]
    Path("f.py").write_bytes(text.encode())
    clean = read()
    Path("f.py").write_bytes((mark + text.replace("\n", "\r\n")).encode(encoding, "replace"))
    assert read() == clean


@pytest.mark.parametrize("name", ["data", "trail", "config", "task"])
def test_a_workbook_is_named_as_not_text(name):
    Path("f.py").write_bytes(b"PK\x03\x04\x14\x00\x06\x00\x08\x00\n\xff\x93")
    with pytest.raises(FileError, match=r"f\.py: not a text file"):
        FORMATS[name][1]()


@links
def test_a_write_replaces_a_link_and_leaves_what_it_points_to():
    Path("precious").write_text("mine")
    with files.atomic_write("a.dat") as earlier:
        earlier.touch()
    for name in earlier, Path("b.dat"):
        name.symlink_to("precious")
    for name in "a.dat", "b.dat":
        files.write_text(name, "results")
        assert Path(name).read_text() == "results" and not Path(name).is_symlink()
    assert Path("precious").read_text() == "mine"


@links
@pytest.mark.parametrize("part", ["1-novelty", "1-novelty/seed-1"])
@pytest.mark.parametrize("target", ["mine", "absent"])
def test_resume_follows_no_link_out_of_a_comparison(refused, part, target):
    shutil.copytree(CHROMOSOME.parent / "runs-v1" / "comparison", "theirs")
    Path("mine").mkdir()
    Path("mine/config.ini").write_text("mine")
    shutil.rmtree(Path("theirs", part))
    Path("theirs", part).symlink_to(Path(target).absolute())
    assert f"{part}: is a link" in refused("resume", "theirs")
    assert os.listdir("mine") == ["config.ini"] and not Path("absent").exists()


@links
def test_the_folder_that_the_user_names_may_be_a_link():
    Path("disk/runs").mkdir(parents=True)
    Path("runs").symlink_to("disk/runs")
    assert check_inside(Path("runs"), Path("a/b")) == Path("runs/a/b")
