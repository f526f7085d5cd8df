"""The engine breeds generations by ask and tell. It knows no files, processes, clocks or budgets.

Start with `core.py`.
"""
