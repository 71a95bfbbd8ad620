"""Time count2query and its peers side by side, on the same passages, queries and cores."""
