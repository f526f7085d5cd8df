<!-- The quadruped of Clune et al. It faces +x. quadruped.py says how the original differs. -->
<mujoco model="quadruped">
  <compiler angle="radian"/>
  <option timestep="0.02" tolerance="1e-5" integrator="discrete">
    <flag autoreset="disable" island="disable" midphase="disable"/>
  </option>
  <size memory="256K"/>
  <default>
    <geom contype="0" conaffinity="0" rgba="0.85 0.85 0.85 1"/>
    <!-- Damping that dwarfs any load makes a joint turn at kp / damping = 2 x (target - angle). -->
    <joint damping="500"/>
    <position kp="1000" ctrlrange="-3.141592653589793 3.141592653589793"/>
    <!-- With more friction or harder feet, MuJoCo throws the body when two feet pull apart. -->
    <pair solref="0.06 1" solimp="0.7 0.9 0.01" friction="1 1 0 0 0"/>
    <default class="swing"><joint axis="0 1 0" range="-1.5708 1.5708"/></default>
    <default class="spread"/>
    <default class="knee"><joint axis="0 1 0"/></default>
    <default class="bone"><geom type="capsule" fromto="0 0 0 0 0 -0.075" size="0.02" mass="0.5"/></default>
    <default class="foot"><geom pos="0 0 -0.075" size="0.02" mass="0" rgba="0.84 0.37 0 1"/></default>
  </default>
  <worldbody>
    <geom name="ground" type="plane" size="0 0 1"/>
    <body name="torso" pos="0 0 0.17">
      <freejoint/>
      <geom name="torso" type="box" size="0.25 0.15 0.025" mass="10" rgba="0 0.45 0.7 1"/>
      <body name="front left thigh" pos="0.25 0.15 0">
        <joint name="front left swing" class="swing"/>
        <joint name="front left spread" class="spread" axis="1 0 0"/>
        <geom class="bone"/>
        <body name="front left shin" pos="0 0 -0.075">
          <joint name="front left knee" class="knee"/>
          <geom class="bone"/>
          <geom name="front left foot" class="foot"/>
        </body>
      </body>
      <body name="back left thigh" pos="-0.25 0.15 0">
        <joint name="back left swing" class="swing"/>
        <joint name="back left spread" class="spread" axis="1 0 0"/>
        <geom class="bone"/>
        <body name="back left shin" pos="0 0 -0.075">
          <joint name="back left knee" class="knee"/>
          <geom class="bone"/>
          <geom name="back left foot" class="foot"/>
        </body>
      </body>
      <body name="back right thigh" pos="-0.25 -0.15 0">
        <joint name="back right swing" class="swing"/>
        <joint name="back right spread" class="spread" axis="-1 0 0"/>
        <geom class="bone"/>
        <body name="back right shin" pos="0 0 -0.075">
          <joint name="back right knee" class="knee"/>
          <geom class="bone"/>
          <geom name="back right foot" class="foot"/>
        </body>
      </body>
      <body name="front right thigh" pos="0.25 -0.15 0">
        <joint name="front right swing" class="swing"/>
        <joint name="front right spread" class="spread" axis="-1 0 0"/>
        <geom class="bone"/>
        <body name="front right shin" pos="0 0 -0.075">
          <joint name="front right knee" class="knee"/>
          <geom class="bone"/>
          <geom name="front right foot" class="foot"/>
        </body>
      </body>
    </body>
  </worldbody>
  <contact>
    <pair geom1="ground" geom2="front left foot"/>
    <pair geom1="ground" geom2="back left foot"/>
    <pair geom1="ground" geom2="back right foot"/>
    <pair geom1="ground" geom2="front right foot"/>
  </contact>
  <actuator>
    <position joint="front left swing"/>
    <position joint="front left spread"/>
    <position joint="front left knee"/>
    <position joint="back left swing"/>
    <position joint="back left spread"/>
    <position joint="back left knee"/>
    <position joint="back right swing"/>
    <position joint="back right spread"/>
    <position joint="back right knee"/>
    <position joint="front right swing"/>
    <position joint="front right spread"/>
    <position joint="front right knee"/>
  </actuator>
  <sensor>
    <contact geom1="front left foot" data="found"/>
    <contact geom1="back left foot" data="found"/>
    <contact geom1="back right foot" data="found"/>
    <contact geom1="front right foot" data="found"/>
  </sensor>
</mujoco>
