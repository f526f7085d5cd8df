"""The methods: what each rewards. methods.py lists them."""
