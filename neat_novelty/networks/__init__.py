"""Neural networks: what a genome becomes, and what a task is handed.

Read topology.py first (a network's wiring), and then network.py (the `Network` that users call).

An "executor" is code that runs a network. There are several, each for a different use:

- interpreted.py: neat-python's own networks. `Network` starts with these, as they need no numba.
- compiled.py: one step of one network in numba, for simulators. The next three build on it.
- direct.py: lets `Network.activate` call compiled.py at little cost, once it is called often.
- ctrnn.py: continuous-time networks, whose nodes move only part of the way in each step.
- batch_compiled.py: a whole `NetworkBatch` in one call, with loops ordered to overlap their work.
- cppn.py: one CPPN at thousands of points with NumPy, to compute a substrate's weights.
- substrate.py: a matrix product for each sheet of neurons, as the sheets are fully connected.
- export.py: writes a network as Python source, which runs without this package.
- tasks/maze/block.py: sigmoid networks only, without branches, so that the maze is vectorised.

The outputs of cppn.py, substrate.py and block.py may differ in their last digits. The other
executors agree to the last bit.
"""
