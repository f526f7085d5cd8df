import argparse

from neat_novelty.errors import has_extra
from neat_novelty.scoring import METHODS
from neat_novelty.tasks import BUILT_IN, KINDS, Entry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def main(args: argparse.Namespace) -> None:
    entries = BUILT_IN | KINDS | {"FILE.py:NAME": Entry("", "experiments", "your own Task")}
    print(f"{'task':19}{'needs':15}{'methods':28}about")
    for name, entry in entries.items():
        needs = f"[{entry.extra}]" if entry.extra else "-"
        methods = "all five" if entry.extra else ", ".join(METHODS[:3])
        print(f"{name:19}{needs:15}{methods:28}{entry.about}")
    print(f"\nThe five methods: {', '.join(METHODS)}.")
    missing = sorted({e.extra for e in entries.values() if e.extra and not has_extra(e.extra)})
    for extra in missing:
        print(f'[{extra}] is not installed: pip install ".[{extra}]"')
