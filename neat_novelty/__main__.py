import os
import sys

if __name__ == "__main__":
    # `python -m` imports from the working folder first, which may be someone else's run folder.
    here = os.getcwd()
    if sys.argv[1:2] in (["show"], ["resume"]) and not __file__.startswith(here + os.sep + "neat_"):
        sys.path[:] = [entry for entry in sys.path if entry not in ("", here)]

    from neat_novelty.cli import main

    sys.exit(main())
