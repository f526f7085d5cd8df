"""Helpers that every part of the package uses: files, settings, text and arguments."""
