"""The one kind of error that users are meant to see."""


class CfvizError(ValueError):
    """A refusal whose message, in plain text, names the cause and the way out."""
