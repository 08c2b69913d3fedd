"""Serves the folder argv[2], and GitHub's comments on one pull request, on the port argv[1]."""

import functools
import http.server
import json
import pathlib
import sys
import urllib.parse

STORE = pathlib.Path("comments.json")


class Handler(http.server.SimpleHTTPRequestHandler):
    def answer(self, value: object) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def do_GET(self) -> None:
        url = urllib.parse.urlparse(self.path)
        if url.path == "/repos/team/clusters/issues/7/comments":
            page = int(urllib.parse.parse_qs(url.query)["page"][0])
            return self.answer(json.loads(STORE.read_text())[(page - 1) * 100 : page * 100])
        self.path = self.path.removeprefix("/tools/capvgen/releases/download/v").partition("/")[2]
        super().do_GET()

    def do_POST(self) -> None:
        if self.headers["Authorization"] != "Bearer may-write":
            return self.send_error(403)
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        comments = json.loads(STORE.read_text())
        match self.command, self.path.removeprefix("/repos/team/clusters/issues/").split("/"):
            case "POST", ["7", "comments"]:
                comments.append({"id": len(comments), "body": body, "user": {"type": "Bot"}})
            case "PATCH", ["comments", number]:
                comments[int(number)]["body"] = body
            case _:
                return self.send_error(404)
        STORE.write_text(json.dumps(comments))
        self.answer({})

    do_PATCH = do_POST


handler = functools.partial(Handler, directory=sys.argv[2])
http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), handler).serve_forever()
