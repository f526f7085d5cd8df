"""The runner drives the engine with a task, and adds retrials, folders, workers and figures.

To follow a run, start with `loop/search.py`.
"""
