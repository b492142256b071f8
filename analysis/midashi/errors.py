"""The errors a user can cause, and can put right from the message alone."""


class MidashiError(Exception):
    """Shown to the user as it is, with no traceback."""


class PageError(MidashiError):
    """The input is no web page, or is past a stated limit."""


def failure_message(error: Exception) -> str:
    return str(error) if isinstance(error, MidashiError) else f"{type(error).__name__}: {error}"
