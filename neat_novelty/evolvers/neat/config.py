"""Our NEAT's config for a task: its defaults, its checks, and warnings about its settings."""

from functools import cache
from pathlib import Path

from neat_novelty.base.config import Config, merge_configs, parse_config
from neat_novelty.base.files import Data, read_text
from neat_novelty.base.text import join_words
from neat_novelty.errors import InputError
from neat_novelty.evolvers import network_shape
from neat_novelty.evolvers.neat.settings import SCHEMA, STOCK_DEFAULTS
from neat_novelty.evolvers.neat_based import NeatBased
from neat_novelty.networks import neat_config
from neat_novelty.task import BaseTask, NetworkShape

_HERE = Path(__file__).parent
_MOST_GENES = 20_000_000  # in a first generation
_FROM_THE_TASK = ("num_inputs", "num_outputs", "feed_forward")
_REQUIRED = set(neat_config.SCHEMA["DefaultGenome"]) - set(neat_config.OPTIONAL["DefaultGenome"])
# Under neat-python's speciation, these settings must keep their values in STOCK_DEFAULTS.
# Each is listed with its section.
_PAPER_ONLY_SETTINGS = {
    "target_species": "DefaultSpeciesSet",
    "compatibility_normalize": "DefaultGenome",
    "compatibility_excess_coefficient": "DefaultGenome",
}


@cache
def _read_bundled_config(name: str) -> Config:
    """Read one of the .ini files in this folder."""
    return parse_config(read_text(_HERE / name), name, SCHEMA)


def _flatten_sections(config: Config) -> Data:
    """Return the settings of all the sections in one dict."""
    merged = {}
    for section in config.values():
        merged.update(section)
    return merged


def _add_speciation_defaults(config: Config, target_species: int, source: str) -> Config:
    """Add the defaults that suit the config's speciation, without overruling the user's settings.

    The setting `speciation` is "paper" or "neat-python". If it is missing, it becomes "paper" only
    when the config changes one of _PAPER_ONLY_SETTINGS. Changing one under "neat-python" raises
    InputError. The argument `target_species` is that setting's default under "paper".
    """
    speciation = config.get("DefaultSpeciesSet", {}).get("speciation")
    if speciation == "paper":
        paper_defaults: Config = {
            "DefaultGenome": {"compatibility_normalize": False},
            "DefaultSpeciesSet": {"target_species": target_species},
        }
        return merge_configs(STOCK_DEFAULTS, paper_defaults, config)

    config = merge_configs(STOCK_DEFAULTS, config)
    corrections = []  # the changes that neat-python's speciation would need
    for name, section in _PAPER_ONLY_SETTINGS.items():
        stock_value = STOCK_DEFAULTS[section][name]
        if config[section][name] != stock_value:
            corrections.append(f"{name}={stock_value}".lower())
    if corrections and speciation:  # the user asked for "neat-python"
        raise InputError(
            f"{source}: speciation is neat-python, which needs {join_words(corrections)}. "
            "Set that too, or set speciation=paper."
        )
    if corrections:
        config["DefaultSpeciesSet"]["speciation"] = "paper"
    return config


class ConfiguredNeat(NeatBased):
    """This base class is the part of `Neat` that deals with settings."""

    schema = SCHEMA
    tunes_user_tasks = True  # if so, a task with no config of its own also gets own-task.ini
    evolves_cppns = False
    _task: BaseTask
    _config: Config

    @classmethod
    def genome_shape(cls, task: BaseTask) -> NetworkShape:
        """Return the shape of the network that a genome encodes directly."""
        return network_shape(task)

    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        """Return the bundled settings that suit the task, with its inputs and outputs."""
        inputs, outputs, kind, *_ = cls.genome_shape(task)
        layers = [_read_bundled_config("defaults.ini")]
        if cls.tunes_user_tasks and not task.configs("neat"):
            layers.append(_read_bundled_config("own-task.ini"))
            if kind == "ctrnn":
                layers.append(_read_bundled_config("own-ctrnn.ini"))
        from_task = {
            "num_inputs": inputs,
            "num_outputs": outputs,
            "feed_forward": kind == "feed-forward",
        }
        return merge_configs(*layers, {"DefaultGenome": from_task})

    @classmethod
    def default_target_species(cls, task: BaseTask) -> int:
        """Return the default of target_species when speciation is "paper". 0 means no target."""
        return 0 if task.configs("neat") else 5

    @classmethod
    def with_file(cls, task: BaseTask, defaults: Config, from_file: Config) -> Config:
        """Merge a partial config file into the defaults. A whole file replaces NEAT's defaults.

        A file is whole if it has over half of the genome settings that neat-python requires. If it
        lacks some of those settings, they stay missing, and `checked` reports them.
        """
        present = _REQUIRED.intersection(from_file.get("DefaultGenome", ()))
        if len(present) <= len(_REQUIRED) / 2:
            return merge_configs(defaults, from_file)
        # Of the defaults, keep only the sections that are not NEAT's, and what the task dictates.
        kept = {name: section for name, section in defaults.items() if name not in SCHEMA}
        kept["DefaultGenome"] = {name: defaults["DefaultGenome"][name] for name in _FROM_THE_TASK}
        untuned = merge_configs(kept, neat_config.OPTIONAL, STOCK_DEFAULTS)
        del untuned["DefaultSpeciesSet"]["speciation"]  # `checked` infers it from other settings
        return merge_configs(untuned, from_file)

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        """Return the config with all defaults filled in. Raise InputError if it cannot be used."""
        inputs, outputs, kind, *_ = cls.genome_shape(task)
        config = _add_speciation_defaults(config, cls.default_target_species(task), source)
        config = neat_config.complete_config(config, source, inputs, outputs)
        genome = config["DefaultGenome"]
        if kind != "feed-forward" and genome["feed_forward"]:
            raise InputError(
                f"{source}, [DefaultGenome]: this task's networks are {kind}. "
                "Start the run with feed_forward set to false."
            )
        hidden = max(genome["num_hidden"], genome["num_hidden_max"])
        links_per_genome = inputs * outputs + hidden * (inputs + outputs)
        genes = config["NEAT"]["pop_size"] * links_per_genome
        if genes > _MOST_GENES:
            raise InputError(
                f"{source}: the first generation would hold {genes:,} genes, and the limit is "
                f"{_MOST_GENES:,}. Lower pop_size or num_hidden."
            )
        time_settings = neat_config.time_constant_settings(genome)
        if time_settings and kind != "ctrnn":
            raise InputError(
                f"{source}, [DefaultGenome]: {time_settings[0]} would do nothing, as only a CTRNN "
                "has time constants. Remove it, or in your own task write Task(..., ctrnn=True)."
            )
        return config

    def unused_settings(self) -> dict[str, list[str]]:
        """Return the settings that can have no effect in this run, grouped by the reason."""
        unused = {}
        if self.genome_shape(self._task).kind != "ctrnn":
            names = ["lag_before_activation", "time_constant_mutate_power"]
            unused["the networks are not CTRNNs"] = names
        if self._config["DefaultGenome"]["feed_forward"]:
            unused["the networks have no loops"] = ["initial_output_links", "initial_self_links"]
        if not self.evolves_cppns:
            unused["only HyperNEAT has CPPNs"] = ["gentle_functions"]
        if self._config["DefaultSpeciesSet"]["target_species"] == 1:
            unused["target_species is 1"] = ["compatibility_threshold"]
        return unused

    def remarks(self, history: list[Data]) -> list[str]:
        """Warn of changed settings that had no effect, and of species that were too small."""
        # An unused setting is not an error, because a comparison gives one config to all its runs.
        remarks = []
        default_config = merge_configs(
            neat_config.OPTIONAL, STOCK_DEFAULTS, self.defaults(self._task)
        )
        defaults = _flatten_sections(default_config)
        actual = _flatten_sections(self._config)
        for reason, names in self.unused_settings().items():
            changed = [name for name in names if actual[name] != defaults[name]]
            if changed:
                remarks.append(f"Setting {join_words(changed)} had no effect, as {reason}.")
        return remarks + self._warn_of_tiny_species(history)

    def _warn_of_tiny_species(self, history: list[Data]) -> list[str]:
        """Return a warning if most genomes were in species of one or two, where everyone breeds."""
        sizes = []  # the size of every species in every generation
        for entry in history:
            sizes += entry["species"].values()
        in_tiny_species = sum(size for size in sizes if size <= 2)
        pop_size = self._config["NEAT"]["pop_size"]
        # A very small population cannot avoid tiny species, so it gets no warning.
        if pop_size < 10 or in_tiny_species <= sum(sizes) / 2:
            return []
        species_config = self._config["DefaultSpeciesSet"]
        if species_config["target_species"]:
            advice = "Lower target_species"
        else:
            threshold = species_config["compatibility_threshold"]
            advice = f"Raise compatibility_threshold (now {threshold:g})"
        mean_species = len(sizes) / len(history)
        return [
            f"Most genomes were alone or nearly alone in their species ({mean_species:.0f} species "
            f"for {pop_size} genomes), so there was little or no selection. "
            f"{advice} in [DefaultSpeciesSet]."
        ]
