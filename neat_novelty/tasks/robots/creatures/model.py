"""Creatures as MuJoCo models."""

from collections.abc import Sequence

import mujoco

from neat_novelty.bodies.creature import Creature
from neat_novelty.bodies.genes import DENSITY
from neat_novelty.plots import PALETTE

STRENGTH = 1_600.0  # N m of torque for each m³ of the smaller of a joint's two boxes
TOP_JOINT_SPEED = 8.0  # rad/s, at which damping takes all of a motor's torque
JOINT_RANGE = 1.0  # rad, either way, for a joint's target
FULL_EFFORT = 0.5  # rad: an error that asks for all of a motor's torque
STEP = 0.02  # s

# With this integrator and soft contacts, a gait goes about as far at a much finer step.
_WORLD = """<mujoco>
<compiler angle="radian" eulerseq="zyx"/>
<option timestep="{step}" tolerance="1e-5" integrator="discrete">
<flag autoreset="disable" island="disable" midphase="disable"/></option>
<size memory="{memory}K"/>
<default><geom type="box" contype="1" conaffinity="0" density="{density}"
 solref="0.06 1" solimp="0.7 0.9 0.01"/></default>
<worldbody><geom type="plane" size="0 0 1" contype="0" conaffinity="1"/>{bodies}</worldbody>
<actuator>{motors}</actuator><sensor>{sensors}</sensor>
</mujoco>"""
_COLORS = [" ".join(f"{int(c[i : i + 2], 16) / 255:.2f}" for i in (1, 3, 5)) for c in PALETTE]


def model_text(creatures: Sequence[Creature], step: float = STEP) -> str:
    """Boxes touch only the ground. Each joint has a motor, and a sensor for its box's touch."""
    motors: list[str] = []
    sensors: list[str] = []

    def body(creature: Creature, index: int, prefix: int) -> str:
        box, name = creature.boxes[index], f"{prefix}.{index}"
        joint = "<freejoint/>" if index == 0 else ""
        if index in creature.jointed:
            torque = STRENGTH * min(box.volume, creature.boxes[box.parent].volume)
            axis = (f"{box.side} 0 0", "0 1 0", f"0 0 {box.side}")[creature.parts[box.part].axis]
            joint = f'<joint name="{name}" axis="{axis}" damping="{torque / TOP_JOINT_SPEED}"/>'
            limits = f'kp="{torque / FULL_EFFORT}" forcerange="{-torque} {torque}"'
            motors.append(f'<position joint="{name}" {limits}/>')
            sensors.append(f'<contact geom1="{name}" data="found"/>')
        children = [n for n, child in enumerate(creature.boxes) if child.parent == index]
        return (
            f'<body pos="{_words(box.place)}" euler="{box.yaw} {box.pitch} 0">{joint}'
            f'<geom name="{name}" pos="{_words(box.center)}" size="{_words(box.half)}" '
            f'rgba="{_COLORS[(box.part + prefix) % 6]} 1"/>'
            + "".join(body(creature, child, prefix) for child in children)
            + "</body>"
        )

    bodies = "".join(body(creature, 0, number) for number, creature in enumerate(creatures))
    parts = {"bodies": bodies, "motors": "".join(motors), "sensors": "".join(sensors)}
    return _WORLD.format(step=step, density=DENSITY, memory=512 * len(creatures), **parts)


def build(creatures: Sequence[Creature], step: float = STEP) -> mujoco.MjModel:
    return mujoco.MjModel.from_xml_string(model_text(creatures, step))


def joint_order(creature: Creature, index: int = 0) -> list[int]:
    """The jointed boxes, in the order of the model's joints and motors."""
    below = [n for n, box in enumerate(creature.boxes) if box.parent == index]
    own = [index] if index in creature.jointed else []
    return own + [found for child in below for found in joint_order(creature, child)]


def _words(numbers: Sequence[float]) -> str:
    return " ".join(map(repr, numbers))
