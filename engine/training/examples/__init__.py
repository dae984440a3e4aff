"""Pairs of pictures with known explanations, made from the training photos."""
