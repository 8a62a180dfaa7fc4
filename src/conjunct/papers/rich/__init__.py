"""Figs. 6, 9 and 11a, b, d: ReLU networks from lazy to rich."""
