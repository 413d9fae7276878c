"""How the daemon is doing: feeds, monitors and couriers write here, and the web reads."""
