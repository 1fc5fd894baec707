"""The one kind of error that is shown to the surveyor as it stands."""


class PromviewError(Exception):
    """Bad input or a refused action. The message names the cause in plain words."""
