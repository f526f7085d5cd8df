"""The mutations that keep a genome's genes, and change their numbers, switches and functions.

`rules` are the settings of one kind of number or function, such as `settings.weight`.
"""

import math

import numpy as np

from neat_novelty.evolvers.neat.genome import Genome, operator, random_index

_SMALLEST_SCALE = 0.01


@operator
def within_limits(value: float, rules: np.record) -> float:
    return min(max(value, rules.min_value), rules.max_value)


@operator
def initial_value(rules: np.record, rng: np.random.Generator) -> float:
    """Return a newly drawn number, as neat-python draws it."""
    if rules.is_uniform:
        low = max(rules.min_value, rules.init_mean - 2 * rules.init_stdev)
        high = min(rules.max_value, rules.init_mean + 2 * rules.init_stdev)
        return within_limits(low + (high - low) * rng.random(), rules)
    return within_limits(rules.init_mean + rules.init_stdev * rng.standard_normal(), rules)


@operator
def weight_scale(genome: Genome, settings: np.record) -> float:
    """Return the factor for the size of a genome's mutations.

    Under scale_to_inputs, it is the root mean square of the weights, up to 1. A network with many
    inputs needs small weights, and a step of the usual size would undo all that it has learned.
    """
    if not settings.scale_to_inputs or len(genome.links) == 0:
        return 1.0
    total = 0.0
    for i in range(len(genome.links)):
        total += genome.links[i].weight * genome.links[i].weight
    return min(max(math.sqrt(total / len(genome.links)), _SMALLEST_SCALE), 1.0)


@operator
def mutate_numbers(
    genome: Genome, factors: np.ndarray, settings: np.record, rng: np.random.Generator
) -> None:
    """Perturb or replace some of the weights, biases, responses and time constants.

    `factors` has a row for each of those numbers, which scales its chance and its step.
    """
    if rng.random() >= settings.weight_mutate_genome_prob:
        return
    boldness = math.exp(settings.mutate_power_spread * rng.standard_normal())
    scaled = boldness * weight_scale(genome, settings)
    for i in range(len(genome.links)):
        link = genome.links[i]
        link.weight = _mutated(link.weight, settings.weight, scaled, factors, i, rng)
    for i in range(len(genome.nodes)):
        node = genome.nodes[i]
        row = len(genome.links) + 3 * i
        node.bias = _mutated(node.bias, settings.bias, scaled, factors, row, rng)
        node.response = _mutated(node.response, settings.response, boldness, factors, row + 1, rng)
        node.time_constant = _mutated(
            node.time_constant, settings.time_constant, boldness, factors, row + 2, rng
        )


@operator
def _mutated(
    value: float,
    rules: np.record,
    boldness: float,
    factors: np.ndarray,
    row: int,
    rng: np.random.Generator,
) -> float:
    """Return a number as it was, or perturbed, or drawn anew. No `factors` means factors of 1."""
    if rules.mutate_rate + rules.replace_rate == 0:
        return value
    draw = rng.random()
    if len(factors):
        draw /= factors[row, 0]  # the same as multiplying both rates
        boldness *= factors[row, 1]
    if draw < rules.mutate_rate:
        return within_limits(value + boldness * rules.mutate_power * rng.standard_normal(), rules)
    if draw < rules.mutate_rate + rules.replace_rate:
        return initial_value(rules, rng)
    return value


@operator
def toggle_links(genome: Genome, settings: np.record, rng: np.random.Generator) -> None:
    """Switch some links on or off."""
    for i in range(len(genome.links)):
        link = genome.links[i]
        rate = settings.disable_rate if link.enabled else settings.enable_rate
        if rate > 0 and rng.random() < rate:
            link.enabled = not link.enabled


@operator
def swap_functions(genome: Genome, settings: np.record, rng: np.random.Generator) -> None:
    """Give some nodes another activation or aggregation function."""
    for i in range(len(genome.nodes)):
        node = genome.nodes[i]
        if rng.random() < settings.activation.mutate_rate:
            node.activation = _random_function(settings.activation, rng)
        if rng.random() < settings.aggregation.mutate_rate:
            node.aggregation = _random_function(settings.aggregation, rng)


@operator
def initial_function(rules: np.record, rng: np.random.Generator) -> int:
    """Return a new node's activation or aggregation function."""
    return rules.default if rules.default >= 0 else _random_function(rules, rng)


@operator
def _random_function(rules: np.record, rng: np.random.Generator) -> int:
    return rules.options[random_index(rules.option_count, rng)]
