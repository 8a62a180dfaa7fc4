"""Analyses, each a function from inputs to a result."""
