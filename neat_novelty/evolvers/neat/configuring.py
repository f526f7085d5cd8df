"""Our NEAT's config for a task: its defaults, its checks, and remarks on settings that misfired."""

from functools import cache
from pathlib import Path

import numpy as np

from neat_novelty.base.config import Config, layered, parse_config
from neat_novelty.base.files import Data, read_text
from neat_novelty.base.text import listed
from neat_novelty.errors import InputError
from neat_novelty.evolvers import Configured, network_shape
from neat_novelty.evolvers.neat.additions import SCHEMA, STOCK_LIKE
from neat_novelty.evolvers.neat.speciation import with_speciation
from neat_novelty.networks import neat_config
from neat_novelty.task import BaseTask, NetworkShape

_HERE = Path(__file__).parent
_MOST_GENES = 20_000_000  # in a first generation
_FROM_THE_TASK = ("num_inputs", "num_outputs", "feed_forward")
_NEEDED = set(neat_config.SCHEMA["DefaultGenome"]) - set(neat_config.OPTIONAL["DefaultGenome"])


@cache
def _our_config(name: str) -> Config:
    return parse_config(read_text(_HERE / name), name, SCHEMA)


def _by_name(config: Config) -> Data:
    return {name: value for section in config.values() for name, value in section.items()}


class NeatConfigured(Configured):
    """This is the part of `Neat` that knows about settings."""

    schema = SCHEMA
    own_task_files = ["own-task.ini"]  # what a task with no config of its own gets
    evolves_cppns = False
    _task: BaseTask
    _config: Config

    @classmethod
    def genome_shape(cls, task: BaseTask) -> NetworkShape:
        """The shape of the network that a genome encodes directly."""
        return network_shape(task)

    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        inputs, outputs, kind, *_ = cls.genome_shape(task)
        genome = {"num_inputs": inputs, "num_outputs": outputs}
        genome["feed_forward"] = kind == "feed-forward"
        files = ["defaults.ini", *([] if task.configs("neat") else cls.own_task_files)]
        if kind == "ctrnn" and len(files) > 1:
            files.append("own-ctrnn.ini")
        return layered(*map(_our_config, files), {"DefaultGenome": genome})

    @classmethod
    def usual_target_species(cls, task: BaseTask) -> int:
        """Return the default of target_species under the paper's speciation."""
        return 0 if task.configs("neat") else 5

    @classmethod
    def with_file(cls, task: BaseTask, usual: Config, stated: Config) -> Config:
        """A whole neat-python config gets none of our tuning; a partial one changes the usual.

        A file with most of neat-python's genome settings is meant as a whole one. What it lacks
        is left out, for `checked` to name.
        """
        if 2 * len(_NEEDED & set(stated.get("DefaultGenome", ()))) <= len(_NEEDED):
            return layered(usual, stated)
        kept = {section: values for section, values in usual.items() if section not in SCHEMA}
        kept["DefaultGenome"] = {name: usual["DefaultGenome"][name] for name in _FROM_THE_TASK}
        untuned = layered(kept, neat_config.OPTIONAL, STOCK_LIKE)
        del untuned["DefaultSpeciesSet"]["speciation"]  # the other settings may yet choose it
        return layered(untuned, stated)

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        inputs, outputs, kind, *_ = cls.genome_shape(task)
        config = with_speciation(config, cls.usual_target_species(task), source)
        config = neat_config.complete(config, source, inputs, outputs)
        genome = config["DefaultGenome"]
        if kind != "feed-forward" and genome["feed_forward"]:
            raise InputError(
                f"{source}, [DefaultGenome]: this task's networks are {kind}. "
                "Start the run with feed_forward set to false."
            )
        hidden = max(genome["num_hidden"], genome["num_hidden_max"])
        genes = config["NEAT"]["pop_size"] * (inputs * outputs + hidden * (inputs + outputs))
        if genes > _MOST_GENES:
            raise InputError(
                f"{source}: the first generation would hold {genes:,} genes, and the limit is "
                f"{_MOST_GENES:,}. Lower pop_size or num_hidden."
            )
        for name in neat_config.timing_in(genome):
            if kind != "ctrnn":
                raise InputError(
                    f"{source}, [DefaultGenome]: {name} would do nothing, as only a CTRNN has time "
                    "constants. Remove it, or in your own task write Task(..., ctrnn=True)."
                )
        return config

    def unused_settings(self) -> dict[str, list[str]]:
        """Return the settings that can have no effect in this run, by the reason."""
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
        # An unused setting is not refused, since the arms of a comparison share one config.
        remarks = []
        usual = _by_name(layered(neat_config.OPTIONAL, STOCK_LIKE, self.defaults(self._task)))
        given = _by_name(self._config)
        for reason, names in self.unused_settings().items():
            changed = [name for name in names if given[name] != usual[name]]
            if changed:
                remarks.append(f"Setting {listed(changed)} had no effect, as {reason}.")
        return remarks + self._remarks_on_species(history)

    def _remarks_on_species(self, history: list[Data]) -> list[str]:
        """Within a species of one or two, everyone breeds."""
        sizes = np.array([size for row in history for size in row["species"].values()])
        pop_size = self._config["NEAT"]["pop_size"]
        stated = self._config["DefaultSpeciesSet"]
        if pop_size < 10 or 2 * sizes[sizes <= 2].sum() <= sizes.sum():
            return []
        if stated["target_species"]:
            cure = "Lower target_species"
        else:
            threshold = stated["compatibility_threshold"]
            cure = f"Raise compatibility_threshold (now {threshold:g})"
        mean = len(sizes) / len(history)
        return [
            f"Most genomes were alone or nearly alone in their species ({mean:.0f} species for "
            f"{pop_size} genomes), so there was little or no selection. "
            f"{cure} in [DefaultSpeciesSet]."
        ]
