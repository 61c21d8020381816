"""What the model can make this board do."""
