"""From users' labels to a trained method: gathering the pairs, and choosing among the methods."""
