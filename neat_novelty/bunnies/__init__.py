"""Bunnies that learn within their lifetime, by Q-learning. Start reading at learner.py."""
