"""One file, and one function, for each verb. The command line and Python both call these."""
