"""A config's [Novelty] section."""

from dataclasses import dataclass

from neat_novelty.base.files import Data
from neat_novelty.base.settings import Settings, setting
from neat_novelty.errors import InputError

ADMISSIONS = ("most-novel", "threshold", "adaptive", "chance")
# A user's task may cost next to nothing, so its scoring must not slow down as the archive grows.
FOR_OWN_TASKS = {"Novelty": {"sample": 500}}


@dataclass(frozen=True)
class NoveltySettings(Settings):
    section = "Novelty"

    k: int = setting(15, "how many nearest neighbours novelty is measured against", 1, 10_000)
    # Unlike a threshold, the default suits behaviours of any scale.
    admission: str = setting("most-novel", "how newcomers enter the archive", choices=ADMISSIONS)
    threshold: float | None = setting(None, "the novelty to exceed, or where it starts", 0)
    chance: float = setting(0.001, "each newcomer's chance, under admission by chance", 0, 1)
    most_novel: int = setting(3, "how many of a generation enter, under most-novel", 0, 100_000)
    limit: int | None = setting(None, "the archive's size; the oldest leave first", 1)
    sample: int | None = setting(
        None, "the most of the archive, evenly spaced, that a long behaviour is measured against", 1
    )
    rescale: bool = setting(False, "divide each number of the behaviour by its range so far")

    @classmethod
    def with_implied(cls, usual: Data, stated: Data) -> Data:
        """Whoever sets a threshold, a chance or most_novel means it to be used."""
        names = [
            name for name in ("threshold", "chance", "most_novel") if stated.get(name) is not None
        ]
        if "admission" in stated:
            admission = stated["admission"]
        elif len(names) > 1:
            raise InputError(f"{' and '.join(names)} belong to different rules: set admission too")
        elif not names or (names == ["threshold"] and usual["admission"] == "adaptive"):
            return stated
        else:
            admission = names[0].replace("_", "-")
        if admission in ("threshold", "adaptive"):
            return stated | {"admission": admission}
        if "threshold" in names:
            raise InputError(
                f"admission is {admission}, which would ignore the threshold. "
                "Set admission to threshold or adaptive, or threshold to none."
            )
        return stated | {"admission": admission, "threshold": None}


@dataclass(frozen=True)
class FounderSettings(Settings):
    section = "Novelty"

    founders: int = setting(
        0, "first run a novelty search until this many are viable, and breed from those", 0, 100_000
    )
