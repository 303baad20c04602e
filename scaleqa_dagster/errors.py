"""Errors whose message is written for the user, and shown with no traceback."""


class UserError(Exception):
    """The command cannot go on: a bad setting, source or home."""


class UnknownJudgment(UserError):
    """No judgment has the name that the user gave."""


class DocumentError(Exception):
    """One judgment cannot be read. The others go on, and it is left alone until it changes."""


class Unavailable(DocumentError):
    """One judgment cannot be had just now, so the next run tries again."""


class TooLittleData(Exception):
    """The corpus is too small for an asset, which is skipped with this reason."""


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
