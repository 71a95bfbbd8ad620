"""Reading users' files: every collection, topic, pair, judgment and run comes in through here."""
