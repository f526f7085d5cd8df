"""What the lab's scripts and commands share. Nothing here needs more than the three packages."""
