"""Users' files: every collection, topic, pair, judgment and run is read and written here."""
