"""Telling a notebook from a script or a terminal."""

import sys


def in_notebook() -> bool:
    """Whether this runs in a kernel, as under Jupyter, Colab or an editor's notebooks."""
    ipython = sys.modules.get("IPython")  # a kernel has loaded it, and nothing else need
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
