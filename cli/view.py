"""The options that choose a topic, a period and filters, for `export` and `report`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from ..api.opening import open_store
from ..core.errors import MoodvaneError
from ..dashboard.scope import Scope, wording_for
from ..dashboard.view import RANGES, View
from .options import add_json_argument, add_store_arguments, read_config


def add_view_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--topic", dest="name", metavar="NAME", help="a tracked topic (default: all posts)")
    add("--last", choices=RANGES, default="all", help="a period that ends at the newest data")
    add("--from", dest="start", metavar="TIME", help="such as 2026-01-02 or 2026-01-02T15:04")
    add("--to", dest="end", metavar="TIME", help="a date alone takes in all of that day")
    add("--timezone", metavar="ZONE", help="of times and days (default: [dashboard], else UTC)")
    add("--platform", help="only this platform, such as weibo or x")
    add("--language", help="only posts in this language, such as zh or en")
    add_store_arguments(parser)
    add_json_argument(parser)


@contextmanager
def open_scope(args: Namespace, **fields: str | None) -> Iterator[Scope]:
    if args.last != "all" and (args.start or args.end):
        raise MoodvaneError("give either --last, or --from and --to")
    fields |= {"topic": args.name, "range": args.last, "from": args.start, "to": args.end}
    fields |= {"zone": args.timezone, "platform": args.platform, "language": args.language}
    view = View.from_parameters({name: [value] for name, value in fields.items() if value})
    config = read_config(args)
    words = wording_for(view, config.dashboard.language, config.dashboard.timezone)
    with open_store(config) as store:
        scope = Scope(store, view, words)
        if scope.status.newest is None:
            raise MoodvaneError(
                f"workspace {store.workspace!r} has no posts: run `moodvane replay` or "
                "`moodvane run` first, or name another --data-dir or --workspace"
            )
        for field, seen in scope.facets.items():
            if (asked := getattr(view, field)) and asked not in seen:
                raise MoodvaneError(
                    f"no post has {field} {asked!r}; choose from: {', '.join(seen)}"
                )
        yield scope
