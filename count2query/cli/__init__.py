"""The command line: flags in, one function of `commands/` called, and its result printed."""
