"""The one kind of error that is shown to users without a traceback."""


class MoodvaneError(Exception):
    """Something that the user can mend. The message says what is wrong and how to mend it."""
