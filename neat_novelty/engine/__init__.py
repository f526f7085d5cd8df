"""Evolution itself: ask and tell. It knows no files, processes, clocks or budgets."""
