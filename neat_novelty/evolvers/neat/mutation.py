"""The mutations that keep a genome's genes, and change their values, enabled flags and functions.

A `rules` argument holds the settings of one kind of value or function, such as `settings.weight`.
"""

import math

import numpy as np

from neat_novelty.evolvers.neat.genome import Genome, jitable, random_index

_SMALLEST_SCALE = 0.01
_CHANCE, _SIZE = range(2)  # the columns of self-adaptation's factors


@jitable
def clamp(value: float, rules: np.record) -> float:
    return min(max(value, rules.min_value), rules.max_value)


@jitable
def draw_value(rules: np.record, rng: np.random.Generator) -> float:
    """Draw an initial value, such as a new link's weight, in the way that neat-python does."""
    if rules.is_uniform:  # draw from within two standard deviations of the mean
        low = max(rules.min_value, rules.init_mean - 2 * rules.init_stdev)
        high = min(rules.max_value, rules.init_mean + 2 * rules.init_stdev)
        return clamp(low + (high - low) * rng.random(), rules)
    return clamp(rules.init_mean + rules.init_stdev * rng.standard_normal(), rules)


@jitable
def measure_weight_scale(genome: Genome, settings: np.record) -> float:
    """Return the factor for the size of a genome's mutations.

    Under scale_to_inputs, this is the root mean square of the weights, up to 1. A network with many
    inputs needs small weights, and a step of the usual size would undo all that it has learned.
    """
    if not settings.scale_to_inputs or len(genome.links) == 0:
        return 1.0
    total = 0.0
    for i in range(len(genome.links)):
        weight = genome.links[i].weight
        total += weight * weight
    root_mean_square = math.sqrt(total / len(genome.links))
    return min(max(root_mean_square, _SMALLEST_SCALE), 1.0)


@jitable
def mutate_values(
    genome: Genome, factors: np.ndarray, settings: np.record, rng: np.random.Generator
) -> None:
    """Perturb or replace some of the weights, biases, responses and time constants.

    Under self-adaptation, `factors` has a row for each of those values. Otherwise it is empty.
    """
    if rng.random() >= settings.weight_mutate_genome_prob:
        return
    # One random scale makes all of this child's steps larger or smaller.
    step_scale = math.exp(settings.mutate_power_spread * rng.standard_normal())
    weight_scale = step_scale * measure_weight_scale(genome, settings)
    for i in range(len(genome.links)):
        link = genome.links[i]
        link.weight = _mutate_value(link.weight, settings.weight, weight_scale, factors, i, rng)
    for i in range(len(genome.nodes)):
        node = genome.nodes[i]
        row = len(genome.links) + 3 * i  # each node has three rows, after those of the links
        node.bias = _mutate_value(node.bias, settings.bias, weight_scale, factors, row, rng)
        node.response = _mutate_value(
            node.response, settings.response, step_scale, factors, row + 1, rng
        )
        node.time_constant = _mutate_value(
            node.time_constant, settings.time_constant, step_scale, factors, row + 2, rng
        )


@jitable
def _mutate_value(
    value: float,
    rules: np.record,
    step_scale: float,
    factors: np.ndarray,
    row: int,
    rng: np.random.Generator,
) -> float:
    """Return a value unchanged, perturbed or drawn anew, at the rates in `rules`.

    Under self-adaptation, `factors[row]` scales the chance of a change and the size of a step.
    """
    if rules.mutate_rate + rules.replace_rate == 0:
        return value
    draw = rng.random()
    if len(factors):
        draw /= factors[row, _CHANCE]  # has the effect of multiplying mutate_rate and replace_rate
        step_scale *= factors[row, _SIZE]
    if draw < rules.mutate_rate:
        step = step_scale * rules.mutate_power * rng.standard_normal()
        return clamp(value + step, rules)
    if draw < rules.mutate_rate + rules.replace_rate:
        return draw_value(rules, rng)
    return value


@jitable
def toggle_links(genome: Genome, settings: np.record, rng: np.random.Generator) -> None:
    """Enable or disable some links at random."""
    for i in range(len(genome.links)):
        link = genome.links[i]
        rate = settings.disable_rate if link.enabled else settings.enable_rate
        if rate > 0 and rng.random() < rate:
            link.enabled = not link.enabled


@jitable
def mutate_functions(genome: Genome, settings: np.record, rng: np.random.Generator) -> None:
    """Give some nodes another activation or aggregation function."""
    for i in range(len(genome.nodes)):
        node = genome.nodes[i]
        if rng.random() < settings.activation.mutate_rate:
            node.activation = _random_function(settings.activation, rng)
        if rng.random() < settings.aggregation.mutate_rate:
            node.aggregation = _random_function(settings.aggregation, rng)


@jitable
def initial_function(rules: np.record, rng: np.random.Generator) -> int:
    """Return the number of a new node's activation or aggregation.

    A `rules.default` of -1 asks for a random choice among the options.
    """
    return rules.default if rules.default >= 0 else _random_function(rules, rng)


@jitable
def _random_function(rules: np.record, rng: np.random.Generator) -> int:
    return rules.options[random_index(rules.option_count, rng)]
