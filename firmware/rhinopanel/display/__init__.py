"""The chat screen, and the panels that show it and prove what they show."""
