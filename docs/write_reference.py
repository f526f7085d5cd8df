"""Write the Python reference from the docstrings, and the settings' tables from their dataclasses.

python docs/write_reference.py
"""

import inspect
import operator
import re
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

from neat_novelty import Primitives, Task
from neat_novelty.base.rules import Rule
from neat_novelty.cli.options import OFTEN_CHANGED
from neat_novelty.runner.planning import make_plan, settings_schema

Rows = dict[str, tuple[object, Rule]]  # each setting's default and rule

REFERENCE = Path(__file__).parent / "reference"
INTRODUCTION = """<!-- Written by docs/write_reference.py. Edit the docstrings, and run that. -->
# Python reference

[Your own task](../tutorials/own-task.md) shows these names in use. Import them from `neat_novelty`,
unless a section says otherwise. [Settings](settings.md) have a page of their own."""
# Each section's title, what it describes, and which members of that it lists.
API = {
    "Task": ("Task", ""),
    "Outcome": ("Outcome", ""),
    "search": ("search", ""),
    "Methods": ("scoring.methods", ""),
    "Result": ("Result", "size plot"),
    "The repertoire": ("scoring.repertoire", ""),
    "Elite": ("Elite", ""),
    "Network": ("Network", "activate activate_many reset save load draw to_python from_genome"),
    "NetworkBatch": ("NetworkBatch", "activate activate_many reset"),
    "compare": ("compare", ""),
    "Comparison": ("Comparison", "results verdict differences records write_report"),
    "load_comparison": ("comparison:load_comparison", ""),
    "Evolution": ("Evolution", "ask tell leader result save load"),
    "Novelty": ("Novelty", "score archive"),
    "GymTask": ("tasks.gym:GymTask", "act"),
    "Primitives": ("Primitives", ""),
    "Program": ("Program", "run describe save load parse"),
    "Substrate": ("Substrate", "grid paint"),
    "SubstrateNetwork": ("networks.substrate:SubstrateNetwork", "matrices"),
    "Ctrnn": ("networks.ctrnn:Ctrnn", ""),
    "Outcomes": ("Outcomes", ""),
    "Scorer": ("Scorer", "fitness state"),
    "Method": ("Method", ""),
}


def _one_line(text: str) -> str:
    return " ".join(text.split())


def entries(paragraph: str) -> dict[tuple[str, ...], str]:
    """The names and the text of each entry under a heading such as "Args:". Empty for prose."""
    heading, *items = re.split(r"\n {4}(?=\S)", paragraph)
    if not re.fullmatch(r"\w+:", heading):
        return {}
    parts = (_one_line(item).partition(": ") for item in items)
    return {tuple(names.split(", ")): text for names, _, text in parts}


def _parameters(thing: object) -> dict[str, inspect.Parameter]:
    found = inspect.signature(thing).parameters if callable(thing) else {}
    return {name: parameter for name, parameter in found.items() if name != "self"}


def _as_written(parameter: inspect.Parameter) -> str:
    text = str(parameter.replace(annotation=parameter.empty))
    return f"{parameter.name}=..." if " " in text else text  # a long default would tell nothing


def _call(name: str, function: object) -> str:
    """How it is called: the arguments that may be given by position, in their order."""
    every = _parameters(function).values()
    shown = [_as_written(each) for each in every if each.kind <= each.VAR_POSITIONAL]
    return f"{name}({', '.join(shown + ['...'] * (len(shown) < len(every)))})"


def _with_default(name: str, thing: object) -> str:
    default = getattr(_parameters(thing).get(name), "default", None)
    is_telling = isinstance(default, bool) or (default and isinstance(default, int | float | str))
    return f"`{name}={default!r}`" if is_telling else f"`{name}`"


def _member(owner: type, name: str) -> str:
    member = getattr(owner, name)
    shown = _call(name, member) if callable(member) else name
    on_class = isinstance(inspect.getattr_static(owner, name), classmethod | staticmethod)
    return f"- `{f'{owner.__name__}.' * on_class}{shown}`: {_one_line(inspect.getdoc(member))}"


def _section(title: str, place: str, members: str) -> str:
    thing = resolve_name(f"neat_novelty.{place}")
    module, _, name = place.rpartition(":")
    text, blocks = inspect.getdoc(thing), [f"## {title}"]
    if module or "Args:" in text:
        home = f" is in `neat_novelty.{module}`." if module else ""
        blocks.append(f"`{_call(name, thing)}`{home}")
    for paragraph in text.split("\n\n"):
        items = [
            f"- {', '.join(_with_default(name, thing) for name in names)}: {about}"
            for names, about in entries(paragraph).items()
        ]
        lead = "It may raise these errors:\n\n" * paragraph.startswith("Raises:")
        blocks.append(lead + "\n".join(items) or _one_line(paragraph))
    if members:
        blocks.append("It offers:")
        blocks.append("\n".join(_member(thing, name) for name in members.split()))
    return "\n\n".join(blocks)


def api_page() -> str:
    return "\n\n".join([INTRODUCTION, *(_section(title, *API[title]) for title in API)]) + "\n"


@cache
def _own_settings() -> dict[str, Rows]:
    """By config section, the defaults for a user's vectors, programs and, above those, networks."""
    programs = Primitives({"add": operator.add}, inputs=["x"])
    sections = {}
    for shape in {"parameters": 1}, {"primitives": programs}, {"inputs": 1, "outputs": 1}:
        task, plan = make_plan(Task(abs, **shape))
        for section, rules in settings_schema(task, plan.encoding).items():
            values = plan.config[section]
            sections[section] = {name: (values.get(name), rule) for name, rule in rules.items()}
    return sections


def _rows(source: str) -> Rows:
    """What a marker names: the usual settings, a config's [Section], or a dataclass."""
    own = _own_settings()
    every = {name: row for section in own.values() for name, row in section.items()}
    usual = {name: every[name] for name in OFTEN_CHANGED}
    if source == "often changed":
        return usual
    if source.startswith("["):
        rows = own[source.strip("[]")]
        return {name: row for name, row in rows.items() if row[1].help and row != usual.get(name)}
    part = resolve_name(f"neat_novelty.{source}")()
    return {name: (part[name], rule) for name, rule in part.rules().items()}


def _table(marker: re.Match) -> str:
    rows = {name: row for source in marker[1].split(", ") for name, row in _rows(source).items()}
    lines = [f"<!-- settings: {marker[1]} -->", "| Setting | Default | Meaning |", "|---|---|---|"]
    lines += [
        f"| `{name}` | {str(default).lower()} | {rule.help} |"
        for name, (default, rule) in rows.items()
    ]
    return "\n".join(lines) + "\n"


def settings_page() -> str:
    """The page, with a fresh table under each <!-- settings: ... --> marker."""
    page = (REFERENCE / "settings.md").read_text(encoding="utf-8")
    return re.sub(r"<!-- settings: (.*) -->\n(\|.*\n)*", _table, page)


PAGES = {REFERENCE / "python-api.md": api_page, REFERENCE / "settings.md": settings_page}

if __name__ == "__main__":
    for path, page in PAGES.items():
        path.write_text(page(), encoding="utf-8")
