"""Turning creatures into MuJoCo models, by way of MuJoCo's XML format."""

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
_COLORS = PALETTE[:6]  # all but black


def model_text(creatures: Sequence[Creature], step: float = STEP) -> str:
    """Return the XML of a model of these creatures, whose boxes touch only the ground.

    Each joint has a motor, and a sensor that tells whether its box touches the ground.
    """
    motors = []
    sensors = []

    def box_xml(creature: Creature, creature_number: int, index: int) -> str:
        """Return the XML of a box and all that hangs from it, and add its motor and sensor."""
        box = creature.boxes[index]
        name = f"{creature_number}.{index}"
        joint = "<freejoint/>" if index == 0 else ""
        if index in creature.jointed:
            torque = STRENGTH * min(box.volume, creature.boxes[box.parent].volume)
            axes = (f"{box.side} 0 0", "0 1 0", f"0 0 {box.side}")  # a side of -1 mirrors them
            axis = axes[creature.parts[box.part].axis]
            joint = f'<joint name="{name}" axis="{axis}" damping="{torque / TOP_JOINT_SPEED}"/>'
            limits = f'kp="{torque / FULL_EFFORT}" forcerange="{-torque} {torque}"'
            motors.append(f'<position joint="{name}" {limits}/>')
            sensors.append(f'<contact geom1="{name}" data="found"/>')

        color = _COLORS[(box.part + creature_number) % len(_COLORS)]
        xml = f'<body pos="{_spaced(box.position)}" euler="{box.yaw} {box.pitch} 0">{joint}'
        xml += f'<geom name="{name}" pos="{_spaced(box.center)}" size="{_spaced(box.half)}" '
        xml += f'rgba="{_to_rgb(color)} 1"/>'
        for child in _children(creature, index):
            xml += box_xml(creature, creature_number, child)
        return xml + "</body>"

    bodies = [box_xml(creature, number, index=0) for number, creature in enumerate(creatures)]
    return _WORLD.format(
        step=step,
        density=DENSITY,
        memory=512 * len(creatures),  # kilobytes
        bodies="".join(bodies),
        motors="".join(motors),
        sensors="".join(sensors),
    )


def build(creatures: Sequence[Creature], step: float = STEP) -> mujoco.MjModel:
    """Return a model of these creatures, whose physics steps last `step` seconds."""
    return mujoco.MjModel.from_xml_string(model_text(creatures, step))


def joint_order(creature: Creature, index: int = 0) -> list[int]:
    """Return the jointed boxes at or below box `index`, in the order of the model's motors."""
    order = [index] if index in creature.jointed else []
    for child in _children(creature, index):
        order += joint_order(creature, child)
    return order


def _children(creature: Creature, parent: int) -> list[int]:
    """Return the indices of the boxes that hang directly from one box."""
    return [index for index, box in enumerate(creature.boxes) if box.parent == parent]


def _to_rgb(color: str) -> str:
    """Convert a colour such as "#ff8000" to MuJoCo's form, "1.00 0.50 0.00"."""
    channels = bytes.fromhex(color.removeprefix("#"))
    return " ".join(f"{channel / 255:.2f}" for channel in channels)


def _spaced(numbers: Sequence[float]) -> str:
    """Return the numbers in full precision, with spaces between them."""
    return " ".join(map(repr, numbers))
