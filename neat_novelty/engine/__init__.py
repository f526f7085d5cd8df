"""Carrying out a search: its plan, its loop, its folder and its workers."""
