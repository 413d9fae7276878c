"""Which asset a name stands for, what Lockstep calls it, and what kind of thing it is. Imports nothing else."""
