"""Text to expanded documents: analyzers, training, tables and the expansion kernel. No JVM."""
