"""The ways to learn a table. Each is a folder with a `Method` and a `Trainer`, and is chosen by name."""
