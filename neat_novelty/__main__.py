"""The entry point of `python -m neat_novelty`."""

import sys

from neat_novelty.cli import main

if __name__ == "__main__":
    sys.exit(main())
