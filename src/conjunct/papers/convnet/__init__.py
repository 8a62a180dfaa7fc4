"""Figs. 7, 10 and 11c, e: ConvNets on handwritten digits."""
