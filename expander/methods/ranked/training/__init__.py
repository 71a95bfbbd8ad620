"""How a ranked table is learned. Expanding a passage needs nothing from here."""
