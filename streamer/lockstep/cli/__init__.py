"""The `lockstep` command. Each command imports its machinery when run, so that `--help` stays quick."""
