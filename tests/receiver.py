"""A loopback mock of the alert channels. The first part of a request's path names the service."""

import base64
import hashlib
import hmac
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

SECRET = "SECmade0up0signing0secret"


def _signed(key, text):
    return base64.b64encode(hmac.new(key.encode(), text.encode(), hashlib.sha256).digest()).decode()


def _dingtalk(query, body, raw):
    stamp = query.get("timestamp", "0")
    fresh = abs(int(stamp) / 1000 - time.time()) < 3600
    if not fresh or query.get("sign") != _signed(SECRET, f"{stamp}\n{SECRET}"):
        return {"errcode": 310000, "errmsg": "sign not match"}
    return {"errcode": 0 if len(raw) <= 20_000 else 460101, "errmsg": "ok"}


def _wecom(query, body, raw):
    return {"errcode": 0 if len(body["text"]["content"].encode()) <= 2048 else 40058}


def _feishu(query, body, raw):
    stamp = body.get("timestamp", "0")
    if abs(int(stamp) - time.time()) > 3600 or body.get("sign") != _signed(
        f"{stamp}\n{SECRET}", ""
    ):
        return {"code": 19021, "msg": "sign match fail"}
    return {"code": 0 if len(raw) <= 20_000 else 9499}


SERVICES = {"dingtalk": _dingtalk, "wecom": _wecom, "feishu": _feishu}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver, parts = self.server, urlsplit(self.path)
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        body, service = json.loads(raw), parts.path.split("/")[1]
        receiver.attempts += 1
        status, headers, answer = receiver.trouble.get(service, (200, {}, None))
        if status == 200 and answer is None:
            check = SERVICES.get(service, lambda *_: {})
            answer = check(dict(parse_qsl(parts.query)), body, raw)
            if not answer.get("errcode") and not answer.get("code"):
                receiver.taken.append(body)
                receiver.last = dict(self.headers), raw
                receiver.on_taken(body)
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    """`trouble` maps a service to the (status, headers, answer) that it gives for now."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.taken, self.attempts, self.trouble = [], 0, {}
        # Called once a message is taken, before the sender hears so.
        self.on_taken = lambda body: None
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def url(self, service):
        scheme = "json" if service == "apprise" else "http"
        return f"{scheme}://127.0.0.1:{self.server_port}/{service}/made-up-token?key=0123456789"

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
