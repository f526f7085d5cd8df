"""NEAT as the papers have it, through neat-python's four plug-in slots."""
