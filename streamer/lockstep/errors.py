"""The error that is the user's to fix."""


class UserError(Exception):
    """Bad input or settings. The message names the cause and the fix; the command prints it and exits 2."""
