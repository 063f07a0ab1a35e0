"""Converts between a Weibo post's numeric id and the short one in its links, such as IvKyMv3FR.

From the right, each four base-62 digits of the short id stand for seven decimal digits.
"""

import string

_DIGITS = string.digits + string.ascii_lowercase + string.ascii_uppercase
_VALUES = bytes.maketrans(_DIGITS.encode(), bytes(range(62)))
_GROUP = 10**7
# The ids that hold their time, which Weibo has issued since 2011.
TIMED_IDS = range(33 * 10**14, 62 * 10**14)


def numeric_id(short: str) -> str:
    """The numeric id for a short one, or "" if this is no short id."""
    if len(short) != 9 or not (short.isascii() and short.isalnum()):
        return ""
    head, a, b, c, d, e, f, g, h = short.encode().translate(_VALUES)
    middle, last = ((a * 62 + b) * 62 + c) * 62 + d, ((e * 62 + f) * 62 + g) * 62 + h
    if middle >= _GROUP or last >= _GROUP:
        return ""
    number = (head * _GROUP + middle) * _GROUP + last
    return str(number) if number in TIMED_IDS else ""


def short_id(numeric: str) -> str:
    """The short id for a numeric one, or "" if it has none."""
    if len(numeric) != 16 or not numeric.isdecimal() or int(numeric) not in TIMED_IDS:
        return ""
    groups = int(numeric[2:9]), int(numeric[9:])
    rest = (_DIGITS[group // 62**place % 62] for group in groups for place in (3, 2, 1, 0))
    return _DIGITS[int(numeric[:2])] + "".join(rest)
