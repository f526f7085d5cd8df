"""The folder of a run: what is saved there, and going on from it."""
