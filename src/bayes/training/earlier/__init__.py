"""What a model's earlier rows mean for the learning of more."""
