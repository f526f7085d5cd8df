import os
import sys

if __name__ == "__main__":
    # `python -m` imports from the working folder first, which must not be someone's results.
    if any(map(os.path.exists, ("run.json", "comparison.json", "scaling.json"))):
        sys.path[:] = [entry for entry in sys.path if entry not in ("", os.getcwd())]

    from neat_novelty.cli import main

    sys.exit(main())
