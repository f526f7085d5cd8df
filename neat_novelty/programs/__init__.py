"""Programs as trees: what they are made of, their files, and running them."""
