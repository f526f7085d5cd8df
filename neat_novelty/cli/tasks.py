"""`tasks`: list the tasks, with the extra that each needs and the methods that it takes."""

import argparse

from neat_novelty.base.extras import has_extra, install_command
from neat_novelty.scoring.choice import methods_of
from neat_novelty.scoring.methods import METHODS
from neat_novelty.tasks import BUILT_IN, KINDS, Entry, load_task


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add nothing, as this command has no options."""


def main(args: argparse.Namespace) -> None:
    entries = BUILT_IN | KINDS | {"FILE.py:NAME": Entry("", "experiments", "your own Task")}
    print(f"{'task':19}{'needs':15}{'methods':28}about")
    for name, entry in entries.items():
        needs = f"[{entry.extra}]" if entry.extra else "-"
        # A task that needs an extra may not be installed, so say "all" without loading it.
        methods = "all" if entry.extra else ", ".join(methods_of(load_task(name)))
        print(f"{name:19}{needs:15}{methods:28}{entry.about}")
    print(f"\nThe methods: {', '.join(method.name for method in METHODS)}.")
    extras = {entry.extra for entry in entries.values() if entry.extra}
    for extra in sorted(extras):
        if not has_extra(extra):
            print(f"[{extra}] is not installed: {install_command(extra)}")
