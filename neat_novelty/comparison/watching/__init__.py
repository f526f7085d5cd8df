"""Several searches side by side as they run: in a window, or as an animation."""
