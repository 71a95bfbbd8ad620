"""count2query inside other toolkits."""
