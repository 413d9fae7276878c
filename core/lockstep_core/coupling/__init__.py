"""How strongly a set of assets moves as one."""
