"""The kernel theory of compositional generalization (Lippl & Stachenfeld)."""
