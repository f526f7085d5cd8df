"""The settings in a config's [Novelty] section."""

from dataclasses import dataclass

from neat_novelty.base.files import Data
from neat_novelty.base.settings import Settings, setting
from neat_novelty.errors import InputError

# For each of these settings, the rules of admission that use it.
_USED_BY = {
    "threshold": ("threshold", "adaptive"),
    "chance": ("chance",),
    "most_novel": ("most-novel",),
}
# Defaults for a user's own task. Such a task may be very quick to evaluate, so sample the archive
# to keep scoring quick as the archive grows.
FOR_OWN_TASKS = {"Novelty": {"sample": 500}}


@dataclass(frozen=True)
class NoveltySettings(Settings):
    section = "Novelty"

    k: int = setting(
        15,
        "Novelty is a behaviour's mean distance from this many of its nearest neighbours.",
        low=1,
        high=10_000,
    )
    # The default is "most-novel" because, unlike a threshold, it suits behaviours of any scale.
    admission: str = setting(
        "most-novel",
        "This chooses who enters the archive: the 'most-novel', some by 'chance', or those above "
        "a fixed 'threshold' or an 'adaptive' one that starts there. Changing a rule's own "
        "setting also chooses it.",
        choices=("most-novel", "threshold", "adaptive", "chance"),
    )
    threshold: float | None = setting(
        None,
        "If you set this, a behaviour enters the archive when its novelty is above it. Otherwise "
        "each generation's most novel few enter.",
        low=0,
    )
    chance: float = setting(
        0.001,
        "Under 'chance', each new behaviour has this chance of entering the archive.",
        low=0,
        high=1,
    )
    most_novel: int = setting(
        3,
        "Under 'most-novel', this many of each generation enter the archive.",
        low=0,
        high=100_000,
    )
    limit: int | None = setting(
        None, "The archive holds at most this many behaviours. The oldest leave first.", low=1
    )
    sample: int | None = setting(
        None,
        "When distances are slow to compute, at most this many of the archive are used, or all "
        "with none. They are slow with your own distance, or a behaviour of over eight numbers.",
        low=1,
    )
    rescale: bool = setting(
        False,
        "If true, each number of the behaviour is divided by its range so far, so that all count "
        "equally, whatever the widths of any bounds.",
    )

    @classmethod
    def with_implied(cls, defaults: Data, stated: Data) -> Data:
        """Return the stated settings, with the rule of admission that they imply.

        A user who sets `threshold`, `chance` or `most_novel` expects that setting to be used. So
        raise an InputError if the rule of admission would ignore it.
        """
        names = [name for name in _USED_BY if stated.get(name) is not None]
        if "admission" in stated:
            admission = stated["admission"]
        elif len(names) > 1:
            raise InputError(f"{' and '.join(names)} belong to different rules: set admission too")
        elif not names:
            return stated
        elif names == ["threshold"] and defaults["admission"] == "adaptive":
            return stated  # the threshold is where the adaptive rule starts
        else:  # one setting was stated, and it implies the rule of the same name
            admission = names[0].replace("_", "-")
        for name in names:
            # A run's config.ini states `chance` and `most_novel` even if they are unused, so they
            # count only if they differ from their defaults. Any stated threshold counts.
            changed = name == "threshold" or stated[name] != defaults[name]
            if changed and admission not in _USED_BY[name]:
                raise InputError(
                    f"admission is {admission}, which would ignore the {name} setting. Set "
                    f"admission to {' or '.join(_USED_BY[name])}, or leave {name} out."
                )
        if admission in _USED_BY["threshold"]:
            return stated | {"admission": admission}
        return stated | {"admission": admission, "threshold": None}


@dataclass(frozen=True)
class FounderSettings(Settings):
    section = "Novelty"

    founders: int = setting(
        0,
        "If above 0, a novelty search first finds this many individuals that meet the minimal "
        "criterion, and every method starts from them.",
        low=0,
        high=100_000,
    )
