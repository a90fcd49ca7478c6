"""Fast, explainable Naive Bayes text classification for Chinese and English."""
