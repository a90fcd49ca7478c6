"""Out-of-sample looks at a labelled set: cross-validation, and an audit of its labels."""
