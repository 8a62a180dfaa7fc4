"""The papers' experiments, figures and claims."""
