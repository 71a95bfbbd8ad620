"""How well the default commands rank, with no labels and with a data set's own pairs."""
