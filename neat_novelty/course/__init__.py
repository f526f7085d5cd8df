"""Assignments: what a student starts from, and the checks of what they hand in."""
