"""Text to terms. The analyzers are plain Python; the word cache runs them at the speed of a kernel."""
