"""The pretrained word vectors, and the linear model on them."""
