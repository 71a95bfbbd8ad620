"""Neural models, which are all optional. Nothing here loads torch until a model is used."""
