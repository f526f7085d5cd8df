import argparse

from neat_novelty.base.extras import has_extra, install_command
from neat_novelty.scoring.choice import methods_of
from neat_novelty.scoring.methods import METHODS
from neat_novelty.tasks import BUILT_IN, KINDS, Entry, load_task


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def main(args: argparse.Namespace) -> None:
    entries = BUILT_IN | KINDS | {"FILE.py:NAME": Entry("", "experiments", "your own Task")}
    print(f"{'task':19}{'needs':15}{'methods':28}about")
    for name, entry in entries.items():
        needs = f"[{entry.extra}]" if entry.extra else "-"
        # A task that needs an extra is not loaded just to be listed.
        methods = "all" if entry.extra else ", ".join(methods_of(load_task(name)))
        print(f"{name:19}{needs:15}{methods:28}{entry.about}")
    print(f"\nThe methods: {', '.join(method.name for method in METHODS)}.")
    missing = sorted({e.extra for e in entries.values() if e.extra and not has_extra(e.extra)})
    for extra in missing:
        print(f"[{extra}] is not installed: {install_command(extra)}")
