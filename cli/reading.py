"""The flags of every command that reads files of posts."""

import argparse

from ..core.errors import MoodvaneError
from ..ingest.options import ReadOptions


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading files (each is worked out if left out)")
    group.add_argument(
        "--map",
        action="append",
        default=[],
        metavar="FIELD=COLUMN",
        help="the column of a field: text, time, author, id, parent_id, label and others",
    )
    group.add_argument(
        "--timezone", default="", metavar="ZONE", help="the zone of times that name none"
    )
    group.add_argument("--encoding", default="", help="such as gbk or utf-8")
    group.add_argument(
        "--date-order", default="", choices=["dmy", "mdy", "ymd"], help="how to read 01/02/24"
    )
    group.add_argument(
        "--crawled-at",
        default="",
        metavar="TIME",
        help="when the posts were collected, for times with no year or day",
    )
    group.add_argument("--platform", default="", help="such as weibo or x, if the file doesn't say")
    group.add_argument("--sheet", default="", help="the one sheet of a workbook to read")


def reading_options(args: argparse.Namespace) -> ReadOptions:
    mapping = {}
    for pair in args.map:
        field, equals, column = pair.partition("=")
        if not equals:
            raise MoodvaneError(f"--map takes FIELD=COLUMN, as in --map text={pair}")
        mapping[field.strip()] = column.strip()
    return ReadOptions(
        mapping=mapping,
        timezone=args.timezone,
        encoding=args.encoding,
        date_order=args.date_order,
        crawled_at=args.crawled_at,
        platform=args.platform,
        sheet=args.sheet,
    )
