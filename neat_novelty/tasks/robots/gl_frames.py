"""Render poses with OpenGL. This runs in its own process, because a bad driver can crash it.

It reads model.mjb and shots.npz in the current folder, and writes frames.npy there.
"""

import itertools

import mujoco
import numpy as np

TILES = 7  # on each side of the robot


def add_scenery(scene: mujoco.MjvScene, target: np.ndarray, tile: float) -> None:
    """Add a chequered floor around the point `target`, and a light above it that casts a shadow."""
    target_column, target_row = np.floor(target[:2] / tile).astype(int)
    for across, along in itertools.product(range(-TILES, TILES + 1), repeat=2):
        column = target_column + across
        row = target_row + along
        shade = 0.78 if (column + row) % 2 else 0.68
        center = np.array([(column + 0.5) * tile, (row + 0.5) * tile, 0])
        geom = scene.geoms[scene.ngeom]  # the first shape that is not yet in use
        mujoco.mjv_initGeom(
            geom,
            type=mujoco.mjtGeom.mjGEOM_BOX,
            size=np.array([tile / 2, tile / 2, 0.001]),
            pos=center,
            mat=np.eye(3).ravel(),  # no rotation
            rgba=np.array([shade, shade, shade, 1], dtype=np.float32),
        )
        geom.specular = 0
        geom.category = mujoco.mjtCatBit.mjCAT_DECOR  # so that the floor does not shade itself
        scene.ngeom += 1

    light = scene.lights[scene.nlight]
    light.type = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL
    light.castshadow = True
    light.pos = target + np.array([0, 0, 3])
    light.dir = (0, 0, -1)
    light.diffuse = (0.6, 0.6, 0.6)
    light.attenuation = (1, 0, 0)  # it does not fade with distance
    scene.nlight += 1


def main() -> None:
    """Render each pose in shots.npz, which holds the fields of an `animation.Shots`."""
    model = mujoco.MjModel.from_binary_path("model.mjb")
    shots = dict(np.load("shots.npz"))
    width, height = shots["size"]
    model.vis.global_.offwidth = width
    model.vis.global_.offheight = height
    model.vis.quality.shadowsize = 2048
    model.geom_rgba[model.geom_bodyid == 0] = 1  # the ground beyond the tiles is white
    model.vis.headlight.ambient = (0.35, 0.35, 0.35)
    model.vis.headlight.specular = (0.1, 0.1, 0.1)
    model.stat.extent = 2 * shots["span"]

    camera = mujoco.MjvCamera()
    camera.azimuth = shots["azimuth"]
    camera.elevation = shots["elevation"]
    # Stand back until the vertical field of view, fovy, just covers the span.
    camera.distance = shots["span"] / 2 / np.tan(np.radians(model.vis.global_.fovy / 2))

    data = mujoco.MjData(model)
    frames = []
    with mujoco.Renderer(model, height, width) as renderer:
        for pose, target in zip(shots["poses"], shots["targets"]):
            data.qpos = pose
            camera.lookat = target
            mujoco.mj_kinematics(model, data)  # work out where each part is in this pose
            renderer.update_scene(data, camera)
            add_scenery(renderer.scene, target, float(shots["tile"]))
            frames.append(renderer.render())
    np.save("frames.npy", frames)


if __name__ == "__main__":
    main()
