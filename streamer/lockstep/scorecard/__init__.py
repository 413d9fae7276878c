"""How well the detectors do on a price file: their alarms on it, and the planted events that they find."""
