"""What a trained model is: plain data that never changes."""
