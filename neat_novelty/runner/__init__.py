"""Driving the engine with a task: retrials, folders, workers, progress and figures."""
