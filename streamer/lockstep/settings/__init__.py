"""Settings: one model per section of the TOML file. The defaults are written here and nowhere else."""
