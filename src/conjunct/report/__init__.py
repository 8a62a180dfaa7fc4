"""A result as terminal text, a figure or an HTML page."""
