"""How well the signals do on a price file: against its real jumps and crashes, and then against planted events."""
