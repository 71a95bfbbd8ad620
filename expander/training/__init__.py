"""What every method trains with: pairs as term numbers, splits, and ranking without a JVM."""
