"""The methods, which turn outcomes into fitness. Start with methods.py, which lists them."""
