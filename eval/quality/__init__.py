"""Quality experiments. The systems and the studies that compare them are data, in studies.toml."""
