"""Loopback mocks of the live services, with one set of controls.

`publish` adds posts. `trouble` is what the service does to its clients until it is set to None:
"disconnect", "stall", "rate limit" or "credentials". `garble` sends one malformed record.
"""

import json
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

TOKEN = "made-up-token-0123456789"
TICK = 0.01
GARBAGE = '{"text": "cut of'


class Service:
    def __init__(self, clock, folder):
        self.clock, self.folder = clock, folder
        self.trouble = None
        self.posts = []  # (number, time, text)
        self.feed = []  # what a stream sends, in order
        self.closed = threading.Event()
        self.start()

    def publish(self, count, text="tea is lovely"):
        """Returns the new posts' texts, which all differ."""
        new = []
        for number in range(len(self.posts), len(self.posts) + count):
            new.append((number, self.clock.now(), f"{text} {number}"))
        self.posts += new
        self.feed += map(self.record, new)
        return [text for _, _, text in new]

    def garble(self):
        self.feed.append(GARBAGE)

    def tail(self, position):
        """The feed from here on, with None at each quiet moment, until the client is cut off."""
        while self.trouble in (None, "stall") and not self.closed.is_set():
            if self.trouble is None and position < len(self.feed):
                yield self.feed[position]
                position += 1
                continue
            time.sleep(TICK)
            if self.trouble == "stall":
                self.closed.wait()
            elif self.trouble is None:
                yield None

    def close(self):
        self.closed.set()
        self.server.shutdown()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        service, url = self.server.service, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if service.trouble == "stall":
            service.closed.wait()
        if service.trouble in ("stall", "disconnect") or service.closed.is_set():
            self.close_connection = True
        elif service.trouble == "credentials" or self.headers["Authorization"] != service.login:
            self.answer(*service.bad_login)
        elif service.trouble == "rate limit":
            self.answer(*service.rate_limit)
        else:
            service.serve(self, url.path, dict(parse_qsl(url.query)), json.loads(body or "{}"))

    do_POST = do_GET

    def answer(self, status, body, headers=()):
        content = json.dumps(body).encode()
        self.send_response(status)
        for header in [("Content-Length", len(content)), *headers]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


class HttpService(Service):
    def start(self):
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.service = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[TICK], daemon=True).start()

    def close(self):
        super().close()
        self.server.server_close()


class X(HttpService):
    """Its stream has no memory: what a client misses is only in search."""

    table, login = "[sources.x]", f"Bearer {TOKEN}"
    bad_login = 401, {"title": "Unauthorized", "detail": f"{TOKEN} is not known"}
    rate_limit = 429, {"title": "Too Many Requests"}

    def start(self):
        self.rules, self.search_refusal = [], None
        super().start()

    def record(self, post):
        return json.dumps({"data": self.tweet(post)} | self.matching(post[2]), ensure_ascii=False)

    def matching(self, text):
        return {"matching_rules": [rule for rule in self.rules if rule["value"] in text]}

    def tweet(self, post):
        number, seconds, text = post
        tweet_id, stamp = str(10**18 + number), datetime.fromtimestamp(int(seconds), UTC)
        return {
            "id": tweet_id,
            "edit_history_tweet_ids": [tweet_id],
            "author_id": "7",
            "text": text,
            "created_at": f"{stamp:%Y-%m-%dT%H:%M:%S}.000Z",
        }

    def serve(self, request, path, query, body):
        if path == "/2/tweets/search/stream/rules":
            request.answer(200, self.change_rules(body))
        elif path == "/2/tweets/search/recent":
            request.answer(*(self.search_refusal or self.search(query)))
        elif path == "/2/tweets/search/stream":
            lines = self.tail(len(self.feed))
            request.close_connection = True
            request.send_response(200)
            request.end_headers()
            for line in lines:
                self.clock.skip(0 if line else 20)
                request.wfile.write(f"{line or ''}\r\n".encode())
            request.wfile.write(b'{"errors": [{"title": "operational-disconnect"}]}\r\n{"data": {')

    def change_rules(self, body):
        added = body.get("add", [])
        if invalid := [rule for rule in added if "invalid" in rule["value"]]:
            return {"errors": [{"title": "UnprocessableEntity"} | rule for rule in invalid]}
        self.rules += [rule | {"id": f"id-{rule['value']}"} for rule in added]
        deleted = body.get("delete", {}).get("ids", [])
        self.rules = [rule for rule in self.rules if rule["id"] not in deleted]
        return {"data": self.rules, "meta": {}} if self.rules else {"meta": {"result_count": 0}}

    def search(self, query):
        start, end = (
            datetime.fromisoformat(query[f"{x}_time"]).timestamp() for x in ("start", "end")
        )
        now, size = self.clock.now(), int(query["max_results"])
        if start < now - 7 * 86_400 or end > now - 10 or not 10 <= size <= 100:
            return 400, {"title": "Invalid Request"}
        words, before = query["query"].split(" OR "), int(query.get("next_token", 10**9))
        found = [
            post
            for post in reversed(self.posts[:before])
            if start <= post[1] < end and any(word in post[2] for word in words)
        ]
        meta = {"next_token": str(found[size - 1][0])} if found[size:] else {}
        data = {"data": list(map(self.tweet, found[:size]))} if found else {}
        return 200, data | {"meta": meta | {"result_count": len(found[:size])}}


class Weibo(HttpService):
    table, login = '[sources.weibo]\ntimelines = ["home"]', f"OAuth2 {TOKEN}"
    bad_login = 403, {"error_code": 21301, "error": f"auth faild: {TOKEN}"}
    rate_limit = 403, {"error_code": "10023", "error": "User requests out of rate limit!"}
    depth, pinned = 2000, None

    def record(self, post):
        number, seconds, text = post
        stamp = datetime.fromtimestamp(seconds, timezone(timedelta(hours=8)))
        post_id = ((int(seconds) - 515483463) << 22) + number
        return {
            "id": post_id,
            "idstr": str(post_id),
            "text": text,
            "created_at": f"{stamp:%a %b %d %H:%M:%S +0800 %Y}",
            "user": {"id": 7, "screen_name": "tea_fan"},
        }

    def garble(self):
        (number, seconds, _), *_ = self.posts[-1:]
        self.feed.append(self.record((number + 1, seconds, "x")) | {"created_at": "", "text": [1]})
        self.posts.append(None)

    def serve(self, request, path, query, body):
        newest = int(query.get("max_id", 2**63))
        page = [status for status in self.feed[::-1][: self.depth] if status["id"] <= newest]
        page = [self.pinned] * bool(self.pinned) + page[: min(int(query["count"]), 100)]
        request.answer(200, {"statuses": page} if page else [])


class Bluesky(Service):
    table = "[sources.bluesky]"
    look_back = 36 * 3600

    def start(self):
        self.server = serve(self.stream, "127.0.0.1", 0, process_request=self.admit)
        self.url = f"ws://127.0.0.1:{self.server.socket.getsockname()[1]}/subscribe"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def record(self, post):
        number, seconds, text = post
        stamp = datetime.fromtimestamp(seconds, UTC).isoformat()
        record = {"$type": "app.bsky.feed.post", "text": text, "createdAt": stamp}
        return self.commit(number, operation="create", record=record)

    def commit(self, number, **fields):
        commit = {"collection": "app.bsky.feed.post", "rkey": f"k{number}", **fields}
        return self.event(kind="commit", commit=commit)

    def event(self, **fields):
        return {"did": "did:plc:madeup", "time_us": int(self.clock.now() * 1e6), **fields}

    def admit(self, socket, request):
        status = {"credentials": 401, "rate limit": 429}.get(self.trouble)
        return status and socket.respond(status, "refused")

    def stream(self, socket):
        query, position = dict(parse_qsl(urlsplit(socket.request.path).query)), len(self.feed)
        if "cursor" in query:
            start = max(int(query["cursor"]), (self.clock.now() - self.look_back) * 1e6)
            later = (i for i, e in enumerate(self.feed) if e != GARBAGE and e["time_us"] >= start)
            position = next(later, position)
        with suppress(ConnectionClosed):
            for event in self.tail(position):
                if event is None:
                    self.feed.append(self.event(kind="identity", identity={}))
                else:
                    socket.send(event if event == GARBAGE else json.dumps(event))


class Files(Service):
    """A crawler. When it stalls or is cut off, it has written half a line."""

    def start(self):
        self.table = f"[[sources.files]]\npath = '{self.folder}'"
        self.path = self.folder / "posts.jsonl"
        self.held = ""

    def record(self, post):
        number, seconds, text = post
        stamp = datetime.fromtimestamp(seconds, UTC).isoformat()
        return json.dumps({"id": str(number), "text": text, "created_at": stamp})

    def publish(self, count, text="tea is lovely"):
        texts = super().publish(count, text)
        self.held += "".join(f"{line}\n" for line in self.feed)
        self.feed.clear()
        length = 20 if self.trouble else len(self.held)
        with self.path.open("a") as file:
            file.write(self.held[:length])
        self.held = self.held[length:]
        return texts

    def close(self):
        pass
