from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("mujoco")

from neat_novelty import compare, search
from neat_novelty.studies.claims import Evidence, judge
from neat_novelty.studies.offspring import (
    Family,
    Offspring,
    breed_matched_offspring,
    match_families,
    repeat_run,
)


def evidence(distance, likeness, mutants, cross):
    figures = {"leg_likeness": likeness, "repetition": 0.9}
    # Every parent walked 2 m.
    offspring = Offspring([2] * len(mutants), np.divide(mutants, 2), np.divide([cross], 2))
    return Evidence(SimpleNamespace(objective=distance, figures=figures), offspring)


def test_claims_are_judged_as_they_come_out():
    hyperneat = [evidence(3 + n / 100, 0.9, [2.1, 2.2, 2, 0.9], 2.2) for n in range(8)]
    control = [evidence(4 + n / 100, 0.5, [2.1, 1, 0.5, 0.9], 1) for n in range(8)]
    findings = judge([hyperneat, control])
    firsts = [[arm[0] for arm in finding.values] for finding in findings]
    by_hand = [[3, 4], [0.9, 0.5], [0.9, 0.9], [50, 25], [25, 50], [10, 50]]
    assert np.array(firsts) == pytest.approx(np.array(by_hand))
    assert [finding.verdict for finding in findings] == [
        "the opposite", "as claimed", "no clear difference",
        "as claimed", "the opposite", "as claimed",
    ]  # fmt: skip


def test_without_like_parents_there_is_no_verdict():
    arm = [evidence(3, 0.9, [], 2)] * 3
    assert judge([arm, arm])[3].verdict == "no parents of like quality"


SIDE = st.lists(st.floats(1, 3), max_size=6)


@given(SIDE, SIDE)
def test_matched_parents_are_within_a_tenth_of_each_other(ours, theirs):
    sides = [[Family((), (distance,)) for distance in side] for side in (ours, theirs)]
    first, second = match_families(*sides, 5, np.random.default_rng(0))
    closest = min((max(a / b, b / a) for a in ours for b in theirs), default=2)
    assert len(first) == len(second) == (5 if closest <= 1.1 else 0) or closest == pytest.approx(
        1.1
    )
    for a, b in zip(first, second):
        assert a in sides[0]
        assert b in sides[1]
        assert 1 / 1.1001 < a.distances[0] / b.distances[0] < 1.1001


def test_parents_come_from_the_whole_run_with_their_own_distances():
    small = {"encoding": "ft-neat", "pop_size": 10}
    result = search("quadruped", seed=1, evaluations=50, out="run", **small)
    repeated = repeat_run(Path("run"))
    distances = [family.distances[0] for family in repeated.singles]
    assert max(distances) == result.objective > result.history[0]["objective"]
    assert result.history[0]["objective"] in distances
    # With mutation off, each mutant must walk exactly as far as its own parent.
    repeated.search.engine.evolver.settings.weight_mutate_genome_prob = 0
    offspring, _ = breed_matched_offspring(repeated, repeated, 6)
    assert offspring.mutant_ratios.tolist() == [1] * 6
    assert len(offspring.crossover_ratios) == 6
    for couple in repeated.couples:
        fitter, other = couple.distances
        assert fitter > other


def test_claims_from_a_comparison_with_two_controls(cli, refused):
    variants = {
        "hyperneat": {"encoding": "hyperneat"},
        "tuned": {"encoding": "ft-neat"},
        "original": {"encoding": "ft-neat", "config": "paper"},
    }
    made = compare("quadruped", ["objective"], 2, 1, 20, variants=variants, out="all", pop_size=10)
    status, output, _ = cli("claims", "all", "--children", 4)
    assert status == 0
    rows = [line.split()[3:5] for line in output.splitlines() if "1. distance (m)" in line]
    ours, *controls = (np.median(sample.objectives) for sample in made.samples)
    assert np.array(rows, float) == pytest.approx(np.array([[ours, c] for c in controls]), 0.01)
    assert "corrected p" in output
    assert len(list(Path("all").glob("claims*.png"))) == 4
    assert "not the folder of a comparison" in refused("claims", made.records()[-1]["folder"])
    assert cli("compare", "xor", "--runs", 1, "--evaluations", 10, "--out", "xor")[0] == 0
    assert "does not compare both encodings" in refused("claims", "xor")
