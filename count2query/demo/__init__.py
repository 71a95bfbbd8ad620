"""A model-written sample, with model-labelled judgments. It shows the commands at work, and is no benchmark."""
