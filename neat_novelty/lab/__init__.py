"""What the lab's scripts and commands share. It needs only neat-python, NumPy and matplotlib."""
