"""Text to expanded documents: analyzers, tables, training and the expansion kernel. No JVM."""
