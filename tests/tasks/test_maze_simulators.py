"""The plain simulator against geometry worked by hand, and the compiled ones against it."""

import math
import random
from pathlib import Path

import neat
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numba import njit

from neat_novelty.base.config import merge_configs, parse_config
from neat_novelty.networks.neat_config import SCHEMA, build_config, complete_config
from neat_novelty.networks.network import Network
from neat_novelty.networks.opcodes import ACTIVATIONS, AGGREGATIONS
from neat_novelty.networks.packed import pack
from neat_novelty.networks.topology import Link, Node, Topology
from neat_novelty.tasks.maze import block, branchless, maps
from neat_novelty.tasks.maze.compiled import drive_all, drive_blocks
from neat_novelty.tasks.maze.plain import Maze, Robot, drive, move, sense, touches

BOX = Maze(
    ((0, 0, 200, 0), (200, 0, 200, 60), (200, 60, 0, 60), (0, 60, 0, 0)), (30, 20), ((90, 40),)
)
SEEDS = st.integers(0, 2**32 - 1)


def random_network(rng, kind=None, hidden=None, node=lambda key: Node(key), inputs=10):
    """Any wiring: outputs that feed other nodes, unfed nodes, disabled links, perhaps loops."""
    kind = kind or rng.choice(["feed-forward", "recurrent"])
    keys = list(range(2 + (rng.integers(6) if hidden is None else hidden)))
    order = rng.permutation(keys).tolist()
    pairs = [(-1 - i, key) for i in range(inputs) for key in keys if key < 2 or rng.random() < 0.5]
    pairs += [(a, b) for a in keys for b in keys if kind == "recurrent" or order[a] < order[b]]
    share = rng.choice([0.1, 0.6, 1])
    links = [Link(*pair, rng.random() < 0.9) for pair in pairs if rng.random() < share]
    links = [links[i] for i in rng.permutation(len(links))]
    nodes = np.c_[rng.normal(0, 0.5, len(keys)), rng.uniform(0.3, 1, (len(keys), 2))]
    topology = Topology(str(kind), inputs, 2, tuple(map(node, keys)), tuple(links))
    return Network(topology, np.r_[rng.normal(0, 0.5, len(links)), nodes.ravel()])


def random_maze(rng):
    walls = [wall for wall in rng.uniform(0, 200, (rng.integers(15), 4)).tolist()]
    start = tuple(rng.uniform(50, 150, 2))
    goals = (start + rng.normal(0, 30, (rng.integers(1, 3), 2))).tolist()
    walls = [wall for wall in walls if not touches(wall, *start)]
    return Maze(walls, start, goals, rng.uniform(-360, 360), 80, rng.uniform(5, 30))


def constant(turn, push):
    """A network whose outputs are these, whatever it senses."""
    biases = [math.log(output / (1 - output)) / 5 for output in (turn, push)]
    topology = Topology("feed-forward", 10, 2, (Node(0), Node(1)), ())
    return Network(topology, np.array([biases[0], 1, 1, biases[1], 1, 1]))


def after_move(maze, robot, outputs):
    robot, _ = move(maze, robot, outputs)
    return robot


@njit
def _sense_in_a_block(state, walls, goals, two_radars):
    block.sense(state, walls, goals, two_radars)


def block_sense(maze, robot):
    state = np.zeros(block.STATE_SIZE).reshape(-1, block.LANES)
    state[:6] = np.c_[list(robot)]
    arrays = np.reshape(maze.walls, (-1, 4)).astype(float), np.array(maze.goals, float)
    _sense_in_a_block(state.ravel(), *arrays, maze.two_radars)
    return state[block.SENSORS // block.LANES :, 0][: 14 if maze.two_radars else 10].tolist()


@pytest.mark.parametrize("sense", [sense, block_sense])
class TestSensors:
    @pytest.mark.parametrize(
        ("heading", "distances"),
        [
            (0, [20, 20 * 2**0.5, 100, 40 * 2**0.5, 40, 30]),  # the far wall is out of range
            (90, [100, 40 * 2**0.5, 40, 30 * 2**0.5, 30, 20]),
            (-540, [40, 30 * 2**0.5, 30, 20 * 2**0.5, 20, 100]),
            (45, [20 * 2**0.5, 100, 40 * 2**0.5, 40, 30 * 2**0.5, 20 * 2**0.5]),
        ],
    )
    def test_rangefinders_in_a_box(self, sense, heading, distances):
        assert sense(BOX, Robot(30, 20, heading))[:6] == pytest.approx(np.divide(distances, 100))

    def test_the_nearest_wall_hides_the_others(self, sense):
        walls = ((70, -5, 70, 5), (20, -5, 40, 5), (50, 5, 50, -5), (10, 1, 10, 9))
        assert sense(BOX._replace(walls=walls), Robot(0, 0, 0))[2] == pytest.approx(0.3)

    def test_a_ray_does_not_slip_through_a_corner(self, sense):
        assert sense(BOX, Robot(30, 30, 180))[3] == pytest.approx(0.3 * 2**0.5)
        assert sense(BOX, Robot(170, 30, 0))[3] == pytest.approx(0.3 * 2**0.5)

    def test_a_wall_seen_end_on_is_invisible(self, sense):
        assert sense(BOX._replace(walls=((20, 0, 50, 0),)), Robot(0, 0, 0))[:6] == [1] * 6

    @pytest.mark.parametrize(
        ("goal", "heading", "lit"),
        [
            *[((50, 49), 0, 0), ((49, 50), 0, 1), ((-50, 49), 0, 2), ((-49, -50), 0, 3)],
            *[((50, 50), 0, 1), ((-50, 50), 0, 2), ((-50, -50), 0, 3), ((50, -50), 0, 0)],
            *[((0, 500), 90, 0), ((500, 0), 90, 3), ((500, 0), -450, 1)],
        ],
    )
    def test_one_radar_slice_holds_the_goal(self, sense, goal, heading, lit):
        radar = sense(BOX._replace(goals=(goal,)), Robot(0, 0, heading))[6:]
        assert radar == [float(i == lit) for i in range(4)]

    def test_the_radar_shows_the_goal_that_is_next(self, sense):
        maze = BOX._replace(goals=((90, 20), (5, 20)))
        assert sense(maze, Robot(30, 20, 0, reached=1))[6:] == [0, 0, 1, 0]

    @pytest.mark.parametrize("reached", [0, 1])
    def test_two_radars_always_show_both_goals(self, sense, reached):
        maze = BOX._replace(goals=((90, 20), (30, 50)), two_radars=True)
        assert sense(maze, Robot(30, 20, 0, reached=reached))[6:] == [1, 0, 0, 0, 0, 1, 0, 0]


@pytest.mark.parametrize(
    ("outputs", "after"),
    [((0.75, 0.5), (30, 21.5, 91.5, 1.5, 1.5, 0)), ((-1, -1), (30, 20, 87, 0, -3, 0))],
)
def test_direct_controls_forget_the_last_step_and_never_reverse(outputs, after):
    maze = BOX._replace(direct_controls=True)
    assert after_move(maze, Robot(30, 20, 90, -2, 2), outputs) == pytest.approx(after)


def test_a_robot_moves_along_its_old_heading_then_turns():
    assert after_move(BOX, Robot(30, 20, 90, 1, 2), (0.75, 1)) == pytest.approx(
        (30, 21.5, 92.25, 1.5, 2.25, 0)
    )


def test_speed_and_turning_are_held_within_three():
    assert after_move(BOX, Robot(30, 20, 0, -2.9, 2.9), (1, 0)) == (27, 20, 3, -3, 3, 0)


def test_a_move_into_a_wall_is_dropped_but_the_turn_is_not():
    assert after_move(BOX, Robot(10.9, 20, 0, -3, 1), (0.5, 0.5)) == (10.9, 20, 1, -3, 1, 0)
    assert after_move(BOX, Robot(11.1, 20, 0, -3, 1), (0.5, 0.5)).x == pytest.approx(8.1)


def test_a_walls_end_is_round():
    assert touches((0, 0, 10, 0), 15.6, 5.6) and not touches((0, 0, 10, 0), 15.7, 5.7)


def test_a_robot_stops_at_the_goal_in_every_simulator():
    # Speeds 0.25, 0.5, ... 3 cover 19.5 in 12 steps; 12 more steps of 3 end 4.5 short of the goal.
    maze = BOX._replace(goals=((90, 20),), steps=30)
    network = constant(0.5, 0.75)
    plain = drive(maze, network.activate)
    for path in plain, drive_blocks(maze, [network], 30)[0], drive_all(maze, [network], 30)[0]:
        assert [robot[-1] for robot in path] == [0] * 23 + [1] * 7
        assert path[-1] == pytest.approx((85.5, 20, 0, 3, 0, 1))


@given(st.floats(-20, 20), st.floats(-300_000, 300_000))
def test_branchless_functions_agree_with_the_library(z, degrees):
    assert branchless.sigmoid(z) == pytest.approx(neat.activations.sigmoid_activation(z), 1e-15, 0)
    angle = math.radians(math.remainder(degrees, 360))
    assert branchless.cos_sin(degrees) == pytest.approx(
        (math.cos(angle), math.sin(angle)), 0, 1e-15
    )


@given(SEEDS, st.booleans(), st.booleans())
def test_each_step_of_a_block_is_the_plain_simulators_step(seed, direct, two_radars):
    """Plain steps start from the block's own robot, so chaos cannot magnify rounding."""
    rng = np.random.default_rng(seed)
    maze = random_maze(rng)._replace(direct_controls=direct, two_radars=two_radars)
    networks = [random_network(rng, inputs=14 if two_radars else 10) for _ in range(5)]
    for network, track in zip(networks, drive_blocks(maze, networks, maze.steps)):
        robot = Robot(*maze.start, maze.heading)
        for row in track.tolist():
            if robot.reached < len(maze.goals):
                robot = after_move(maze, robot, network.activate(sense(maze, robot)))
            assert math.dist(row, robot) < 1e-8
            robot = Robot(*row[:5], int(row[5]))


def test_whole_trials_agree_with_the_plain_simulator():
    rng = np.random.default_rng(1)
    networks = [random_network(rng) for _ in range(40)]
    ends = [drive(maps.HARD, network.activate)[-1] for network in networks]
    gaps = np.abs(drive_all(maps.HARD, networks)[:, 0] - ends).max(axis=1)
    assert np.count_nonzero(gaps > 1e-6) <= 2  # a few paths are chaotic


@given(SEEDS)
def test_other_activations_and_aggregations_follow_the_plain_simulator(seed):
    rng = np.random.default_rng(seed)
    network = random_network(
        rng,
        "feed-forward",
        1,
        lambda key: Node(key, rng.choice(ACTIVATIONS), rng.choice(AGGREGATIONS)),
    )
    maze = random_maze(rng)._replace(steps=10)
    try:
        path = drive(maze, network.activate)
    except OverflowError:
        assume(False)
    assert drive_all(maze, [network], 10)[0] == pytest.approx(np.array(path), abs=1e-6)


def test_a_network_too_large_for_a_block_is_still_driven():
    rng = np.random.default_rng(0)
    network = random_network(rng, "recurrent", 70)
    maze = maps.HARD._replace(steps=10)
    assert network.size["hidden"] > block.MAX_NODES
    assert drive_all(maze, [network])[0, 0] == pytest.approx(drive(maze, network.activate)[-1])


def test_outputs_that_overflow_leave_the_robot_in_the_maze():
    nodes = (Node(0, "identity"), Node(1, "identity"), Node(2, "identity"))
    links = (Link(2, 2), Link(2, 0), Link(2, 1), Link(1, 1))
    values = np.array([1e30, 1, -1, -1e30, *[1.0] * 9])
    network = Network(Topology("recurrent", 10, 2, nodes, links), values)
    end = drive(BOX, network.activate)[-1]
    assert abs(network.activate([0] * 10)[1]) > 1e50
    assert drive_all(BOX, [network])[0, 0] == pytest.approx(end)
    assert 8 <= end.x <= 192 and 8 <= end.y <= 52


@given(SEEDS)
def test_an_outcome_does_not_depend_on_the_batch(seed):
    rng = np.random.default_rng(seed)
    maze = random_maze(rng)
    networks = [random_network(rng) for _ in range(40)]
    networks.append(random_network(rng, node=lambda key: Node(key, "tanh")))
    together = drive_all(maze, networks, 3)
    some = rng.permutation(len(networks))[: rng.integers(1, 20)]
    assert np.array_equal(drive_all(maze, [networks[i] for i in some], 3), together[some])
    assert np.array_equal(drive_all(maze, [networks[some[0]]], 3)[0], together[some[0]])


@given(SEEDS)
def test_no_robot_crosses_or_overlaps_a_wall(seed):
    rng = np.random.default_rng(seed)
    maze = [random_maze(rng), maps.HARD, maps.MEDIUM][seed % 3]._replace(steps=400)
    tracks = drive_all(maze, [random_network(rng) for _ in range(16)], 400)
    points = tracks[..., 0] + 1j * tracks[..., 1]
    assert np.abs(np.diff(points)).max() <= 3 + 1e-9
    for x1, y1, x2, y2 in maze.walls:
        wall = complex(x2 - x1, y2 - y1)
        seen = (points - complex(x1, y1)) / wall  # the wall now runs from 0 to 1
        # Steps of 3 that stay 8 from a wall cannot cross it.
        assert np.abs(seen - seen.real.clip(0, 1)).min() * abs(wall) >= 8 - 1e-9


@njit
def _think_in_a_block(packed, robots, inputs):
    networks = block.load(packed, robots)
    state = np.zeros(block.STATE_SIZE)
    outputs = np.zeros((len(inputs), 2, block.LANES))
    for step in range(len(inputs)):
        for i in range(inputs.shape[1]):
            state[block.SENSORS + i] = inputs[step, i]
        block.think(state, networks)
        for i in range(block.LANES):
            outputs[step, 0, i] = state[block.STEER + i]
            outputs[step, 1, i] = state[block.PUSH + i]
    return outputs


@pytest.mark.parametrize("feed_forward", [True, False])
def test_a_blocks_networks_give_neat_pythons_outputs(feed_forward):
    changes = {"feed_forward": feed_forward, "node_add_prob": 0.3, "conn_add_prob": 0.8}
    changes |= {"response_mutate_rate": 0.5, "response_mutate_power": 0.1}
    changes |= {"num_inputs": 10, "num_outputs": 2}
    stock = parse_config((Path(__file__).parents[2] / "config-xor").read_text(), "", SCHEMA)
    config = build_config(
        complete_config(merge_configs(stock, {"DefaultGenome": changes}), "", 10, 2)
    )
    genomes = list(neat.Population(config, seed=1).population.values())[: block.LANES]
    for genome in genomes:
        for _ in range(random.randrange(30)):
            genome.mutate(config.genome_config)
    networks = [Network.from_genome(genome, config) for genome in genomes]
    assert max(network.size["hidden"] for network in networks) > 3
    inputs = np.random.default_rng(0).random((6, 10, block.LANES))
    outputs = _think_in_a_block(pack(networks), np.arange(block.LANES), inputs.reshape(6, -1))
    kind = neat.nn.FeedForwardNetwork if feed_forward else neat.nn.RecurrentNetwork
    for lane, genome in enumerate(genomes):
        stock = kind.create(genome, config)
        expected = [stock.activate(row.tolist()) for row in inputs[:, :, lane]]
        assert outputs[:, :, lane] == pytest.approx(np.array(expected), abs=1e-9)


def test_in_a_fragile_maze_the_first_collision_ends_the_trial():
    # It circles, meets the top wall, and would scrape along it and drive on.
    network = constant(0.4, 0.9)
    maze = BOX._replace(steps=150)
    path = drive(maze, network.activate)
    first = next(step for step in range(1, 150) if path[step][:2] == path[step - 1][:2])
    assert path[-1][:2] != path[first][:2]
    fragile = maze._replace(fragile=True)
    expected = path[:first] + [path[first]] * (150 - first)
    assert drive(fragile, network.activate) == expected
    assert drive_blocks(fragile, [network], 150)[0] == pytest.approx(np.array(expected))


@given(SEEDS)
def test_the_simulators_agree_on_where_a_fragile_robot_stops(seed):
    rng = np.random.default_rng(seed)
    maze = random_maze(rng)._replace(fragile=True, steps=30)
    # The second does not fit a block, so the exact simulator drives it.
    networks = [random_network(rng), random_network(rng, node=lambda key: Node(key, "tanh"))]
    ends = [drive(maze, network.activate)[-1] for network in networks]
    assert drive_all(maze, networks)[:, -1] == pytest.approx(np.array(ends), abs=1e-6)
