<!-- The biped of Lehman and Stanley. It faces +x, and departs from the original in these ways.

  The lengths follow the paper's table, so the hips are 0.83 m up and the feet 0.33 m apart, where
  the authors' code has 1.0 and 0.4. The legs' radius follows that code, as at the table's 0.2 m a
  segment would be wider than it is long.
  One density gives 0.48 kg, half of it in the feet. The original weighs 3.2 kg.
  The constant 9 is a torque in the paper and a motor speed in its code. Here it is a torque against
  a damping of 1, so an unloaded joint also turns at 9 times its error, up to 5 rad/s.
  The original's feet never slip. Ours have a friction of 1, and contact firms up over 15 mm, as
  MuJoCo's usual contact makes the foot sensors flicker.
  Only the feet collide, and only with the ground, since they overlap when the biped stands.
-->
<mujoco model="biped">
  <compiler angle="radian"/>
  <option timestep="0.01" tolerance="1e-6" integrator="discrete">
    <flag autoreset="disable" island="disable" midphase="disable" warmstart="disable"/>
  </option>
  <size memory="256K"/>
  <default>
    <geom contype="0" conaffinity="0" density="6" rgba="0.9 0.9 0.9 1"/>
    <default class="left"><geom rgba="0 0.45 0.7 1"/></default>
    <default class="right"><geom rgba="0.84 0.37 0 1"/></default>
    <pair solimp="0 0.95 0.015" solref="0.03 1"/>
    <joint damping="1"/>
    <position kp="9" forcerange="-5 5"/>
  </default>
  <worldbody>
    <geom name="ground" type="plane" size="0 0 1"/>
    <body name="torso" pos="0 0 0.83">
      <freejoint/>
      <geom type="capsule" fromto="0 -0.165 0 0 0.165 0" size="0.1"/>
      <body name="left thigh" childclass="left" pos="0 0.165 0">
        <joint name="left hip roll" axis="1 0 0" range="-0.8 0.8"/>
        <joint name="left hip pitch" axis="0 -1 0" range="-1.3 1.6"/>
        <geom type="capsule" fromto="0 0 0 0 0 -0.33" size="0.067"/>
        <body name="left shin" pos="0 0 -0.33">
          <joint name="left knee" axis="0 -1 0" range="-1.4 0"/>
          <geom type="capsule" fromto="0 0 0 0 0 -0.33" size="0.067"/>
          <geom name="left foot" pos="0 0 -0.33" size="0.17"/>
        </body>
      </body>
      <body name="right thigh" childclass="right" pos="0 -0.165 0">
        <joint name="right hip roll" axis="-1 0 0" range="-0.8 0.8"/>
        <joint name="right hip pitch" axis="0 -1 0" range="-1.3 1.6"/>
        <geom type="capsule" fromto="0 0 0 0 0 -0.33" size="0.067"/>
        <body name="right shin" pos="0 0 -0.33">
          <joint name="right knee" axis="0 -1 0" range="-1.4 0"/>
          <geom type="capsule" fromto="0 0 0 0 0 -0.33" size="0.067"/>
          <geom name="right foot" pos="0 0 -0.33" size="0.17"/>
        </body>
      </body>
    </body>
  </worldbody>
  <contact>
    <pair geom1="ground" geom2="left foot"/>
    <pair geom1="ground" geom2="right foot"/>
  </contact>
  <actuator>
    <position joint="left hip roll"/>
    <position joint="left hip pitch"/>
    <position joint="left knee"/>
    <position joint="right hip roll"/>
    <position joint="right hip pitch"/>
    <position joint="right knee"/>
  </actuator>
  <sensor>
    <contact geom1="left foot" data="found"/>
    <contact geom1="right foot" data="found"/>
  </sensor>
</mujoco>
