"""Plain text from what the platforms' pages and APIs give."""

import html
import re

# Only tags that the platforms write, and only entities with their semicolon, so that "<3",
# "a<b" and a link's "&copy=1" stay as they are. One pass, so that nothing is decoded twice.
_MARKUP = re.compile(
    r"<(/?(?:a|b|br|div|em|font|i|img|p|span|strong))(?:\s+[\w-]+=[^<>]*|\s*/?)>|&#?\w{1,10};",
    re.IGNORECASE,
)
_ALT = re.compile(r"""\balt=(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
# The captions of the buttons that follow a post on Weibo's pages.
_BUTTONS = re.compile(
    r"(?:\s\[组图共\d+张\])?\s原图$|(?:收起全文d|展开全文c|收起d|展开c"
    r"| ?(?:\.\.\.|…)(?:全文|展开|展开全文))$"
)


def _plain(found: re.Match[str]) -> str:
    if not found[1]:
        return html.unescape(found[0])
    if found[1].lower() in ("br", "/p"):
        return "\n"
    # An emoticon is a picture whose alt text is its name.
    alt = _ALT.search(found[0])
    return html.unescape("".join(alt.groups(""))) if alt else ""


def plain_text(text: str) -> str:
    if "&" in text or "<" in text:
        text = _MARKUP.sub(_plain, text)
    return text.strip()


def without_page_furniture(text: str, author_name: str) -> str:
    """A Weibo post without the name before it and the buttons after it, which crawlers copy."""
    text = text.removeprefix(f"{author_name}:").strip("\u200b \n") if author_name else text
    if text.endswith(("图", "d", "c", "文", "开")):
        text = text[:-20] + _BUTTONS.sub("", text[-20:])
    return text.rstrip("\u200b \xa0")
