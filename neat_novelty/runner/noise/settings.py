"""A config's [Trials] section."""

from dataclasses import dataclass

from neat_novelty.base.settings import Settings, setting


@dataclass(frozen=True)
class TrialSettings(Settings):
    section = "Trials"

    confirm_trials: int = setting(
        20,
        "A solution must be confirmed by at least this many fresh trials. With 0, every trial is "
        "believed.",
        0,
        10_000,
    )
    confirm_share: float = setting(
        0.9, "A solution should solve this share of its trials.", 0.01, 1
    )
    champion_trials: int = setting(
        20,
        "At least this many trials measure the champion. The play-off grows in proportion.",
        1,
        10_000,
    )
