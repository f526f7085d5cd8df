"""Carrying searches through: in this process, in others, or on a cluster."""
