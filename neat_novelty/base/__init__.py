"""What every part needs, and that knows no feature: files, settings, text and arguments."""
