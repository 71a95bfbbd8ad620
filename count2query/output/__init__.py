"""Writing results: where they may go, work folders, the atomic switch, and run files."""
