"""Render poses with OpenGL. This runs as a script of its own, as a bad driver can end a process.

It reads model.mjb and shots.npz in the current folder, and writes frames.npy there.
"""

import itertools

import mujoco
import numpy as np

TILES = 7  # on each side of the robot


def add_scenery(scene: mujoco.MjvScene, target: np.ndarray, tile: float) -> None:
    """A chequered floor, and a light that casts a shadow."""
    column, row = np.floor(target[:2] / tile).astype(int)
    for across, along in itertools.product(range(-TILES, TILES + 1), repeat=2):
        x, y = column + across, row + along
        shade = 0.78 if (x + y) % 2 else 0.68
        geom = scene.geoms[scene.ngeom]
        mujoco.mjv_initGeom(
            geom,
            mujoco.mjtGeom.mjGEOM_BOX,
            np.array([tile / 2, tile / 2, 0.001]),
            np.array([(x + 0.5) * tile, (y + 0.5) * tile, 0]),
            np.eye(3).ravel(),
            np.array([shade, shade, shade, 1], dtype=np.float32),
        )
        geom.specular = 0
        geom.category = mujoco.mjtCatBit.mjCAT_DECOR  # so that the floor does not shade itself
        scene.ngeom += 1
    light = scene.lights[scene.nlight]
    light.type, light.castshadow = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, True
    light.pos, light.dir, light.diffuse = target + np.array([0, 0, 3]), (0, 0, -1), (0.6,) * 3
    light.attenuation = (1, 0, 0)
    scene.nlight += 1


def main() -> None:
    model, shots = mujoco.MjModel.from_binary_path("model.mjb"), dict(np.load("shots.npz"))
    width, height = shots["size"]
    model.vis.global_.offwidth, model.vis.global_.offheight = width, height
    model.vis.quality.shadowsize = 2048
    model.geom_rgba[model.geom_bodyid == 0] = 1  # the ground beyond the tiles is white
    model.vis.headlight.ambient, model.vis.headlight.specular = (0.35,) * 3, (0.1,) * 3
    model.stat.extent = 2 * shots["span"]
    data, camera = mujoco.MjData(model), mujoco.MjvCamera()
    camera.azimuth, camera.elevation = shots["azimuth"], shots["elevation"]
    camera.distance = shots["span"] / 2 / np.tan(np.radians(model.vis.global_.fovy / 2))
    frames = []
    with mujoco.Renderer(model, height, width) as renderer:
        for pose, target in zip(shots["poses"], shots["targets"]):
            data.qpos, camera.lookat = pose, target
            mujoco.mj_kinematics(model, data)
            renderer.update_scene(data, camera)
            add_scenery(renderer.scene, target, float(shots["tile"]))
            frames.append(renderer.render())
    np.save("frames.npy", frames)


if __name__ == "__main__":
    main()
