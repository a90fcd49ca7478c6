"""From labelled rows to a model, and from one model to the next."""
