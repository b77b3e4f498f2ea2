"""The command-line interface. Heavy dependencies are lazy imports, so `--help` loads neither NumPy nor Qt."""
