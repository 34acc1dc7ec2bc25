"""A study's own recommenders: a Python function, or a file of scores."""
