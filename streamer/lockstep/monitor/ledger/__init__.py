"""The user's holdings, valued bar by bar from units and prices alone."""
