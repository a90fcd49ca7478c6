"""From a model and texts to scores, decisions and figures."""
