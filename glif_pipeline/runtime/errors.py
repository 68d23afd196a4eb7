"""The one error that is shown as a message, without a traceback."""


class GlifError(ValueError):
    """Something that the user can put right. The message names the cause."""
