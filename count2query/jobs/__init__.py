"""The work that joins the two engines: train, expand, index and search."""
