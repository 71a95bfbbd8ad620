"""The command line: flags in, one job out."""
