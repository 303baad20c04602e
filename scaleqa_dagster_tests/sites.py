"""The mirrors, the court and the Internet Archive, played by real HTTP servers on loopback.

with Sites({"a.pdf": pdf_bytes}) as sites:
    sites.mirror.fail("a.pdf", "404")
    sites.court.fail("a.pdf", "429", times=1)
    ...  # use sites.settings() or sites.overrides()
    assert sites.court.downloads() == ["a.pdf"]
"""

import csv
import hashlib
import html
import io
import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import monotonic
from urllib.parse import quote, unquote

from scaleqa_dagster.settings import Sources

LISTING = "listing"  # Stands for a site's listing wherever a file's name is asked for.
FAULTS = {"challenge", "cut", "cut-unannounced", "html", "slow", "drip", "hang-up"}  # Or any status code.
ERROR_PAGE = b"<!DOCTYPE html><html><body>Something went wrong.</body></html>"
MIRROR_COLUMNS = "doc_type doc_id num date_str description url_metadata lang url_pdf parties judgement_by"
ACTS_COLUMNS = "doc_type doc_id num date_str description url_metadata lang url_pdf doc_number"
UPLOADS = "/wp-content/uploads/judgements/"


@dataclass
class Judgment:
    name: str
    content: bytes
    case_number: str
    decided: date
    parties: str
    linked: bool = True  # False: the mirror's row has no url_pdf, and the court's row no link.

    @property
    def doc_id(self):
        return f"{self.decided}-{self.case_number.replace('/', '-').replace(' ', '-')}"


@dataclass
class Act:
    number: int
    certified: date
    content: bytes | None  # None: the mirror lists it, but has no copy.
    language: str = "en"

    @property
    def doc_id(self):
        return f"{self.certified}-{self.certified}-{self.number:02}-{self.certified.year}-{self.language}"

    @property
    def name(self):
        return f"{self.number:02}-{self.certified.year}_{self.language[0].upper()}.pdf"


@dataclass
class Fault:
    kind: str
    times: int | None
    seconds: float
    headers: dict


@dataclass
class Request:
    name: str | None  # A file's name, LISTING, or None for an unknown path.
    path: str
    headers: dict
    time: float
    status: int | None = None
    fault: str | None = None


class Site(ThreadingHTTPServer):
    """One server. `find` maps a path to (name, body), to (name, address to redirect to), or to None."""

    def __init__(self, find):
        super().__init__(("127.0.0.1", 0), Handler)
        self.find = find
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.faults = {}
        self.honours_conditions = True
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def fail(self, name, kind, *, times=None, seconds=1.0, headers=None):
        """Script a fault for a file, LISTING or "*": always, or so many `times`. Faults queue up.

        `seconds` is how long "slow" waits before it answers; "429" sends `Retry-After: 1` by default.
        """
        kind = str(kind)
        assert kind in FAULTS or kind.isdigit(), f"no such fault: {kind}"
        if headers is None:
            headers = {"Retry-After": "1"} if kind == "429" else {}
        self.faults.setdefault(name, []).append(Fault(kind, times, seconds, headers))

    def heal(self):
        self.faults.clear()

    def downloads(self):
        """The names of the PDFs that were sent whole, in order."""
        sent = [request for request in self.requests if request.status == 200]
        return [
            request.name for request in sent if request.name != LISTING and request.fault in (None, "slow")
        ]

    def stop(self):
        """Stop listening, so that connections are refused."""
        self.stopped.set()
        self.shutdown()
        self.server_close()

    def next_fault(self, name):
        for fault in (*self.faults.get(name, ()), *self.faults.get("*", ())):
            if fault.times != 0:
                fault.times = fault.times and fault.times - 1
                return fault
        return None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name, body = self.server.find(unquote(self.path)) or (None, None)
        self.entry = Request(name, self.path, dict(self.headers), monotonic())
        self.server.requests.append(self.entry)
        with suppress(ConnectionError):  # A client is free to leave.
            if isinstance(body, str):
                self.reply(302, b"", {"Location": body})
            else:
                self.serve(name, body, self.server.next_fault(name))

    def serve(self, name, body, fault):
        kind = self.entry.fault = fault and fault.kind
        if kind == "hang-up" or (kind == "slow" and self.server.stopped.wait(fault.seconds)):
            return
        if kind == "challenge":
            self.reply(403, ERROR_PAGE, {"cf-mitigated": "challenge"})
        elif kind == "html":
            self.reply(200, ERROR_PAGE, {"Content-Type": "text/html", "ETag": '"error"'})
        elif kind and kind.isdigit():
            self.reply(int(kind), ERROR_PAGE, fault.headers)
        elif body is None:
            self.reply(404, ERROR_PAGE, {})
        else:
            etag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
            if self.server.honours_conditions and self.headers["If-None-Match"] == etag:
                self.reply(304, b"", {"ETag": etag})
                return
            media = "text/html" if body.startswith(b"<!") else "text/plain"
            headers = {"ETag": etag, "Content-Type": media if name == LISTING else "application/pdf"}
            self.reply(200, body, headers, kind)

    def reply(self, status, body, headers, kind=None):
        self.entry.status = status
        self.send_response(status)
        if kind not in ("cut-unannounced", "drip"):
            headers = {"Content-Length": str(len(body)), **headers}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if kind == "drip":
            self.wfile.write(body[:8])
            while not self.server.stopped.wait(0.02):
                self.wfile.write(b" ")
        else:
            self.wfile.write(body[: len(body) // 2] if kind in ("cut", "cut-unannounced") else body)

    def log_message(self, *arguments):
        """Keep the tests' output quiet; `Site.requests` is the log."""


class Sites:
    def __init__(self, pdfs=None):
        self.judgments = []
        self.acts = []
        self._serial = 0
        self.mirror = Site(self._at_mirror)
        self.court = Site(self._at_court)
        self.archive = Site(self._at_archive)
        for name, content in (pdfs or {}).items():
            self.add(name, content)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for site in (self.mirror, self.court, self.archive):
            site.stop()

    def add(self, name, content, *, case_number=None, decided=None, parties=None, linked=True):
        """List a judgment, by default as the newest. Adding a name again lists the same file twice."""
        self._serial += 1
        judgment = Judgment(
            name,
            content,
            case_number or f"SC/APPEAL/{self._serial}/2019",
            decided or date(2020, 1, 1) + timedelta(days=self._serial),
            parties
            or f"Appellant {self._serial},\nTemple Road, Kandy\nVs.\nRespondent {self._serial}, Galle",
            linked,
        )
        self.judgments = [*self.judgments, judgment]
        return judgment

    def replace(self, name, content):
        for judgment in self.judgments:
            if judgment.name == name:
                judgment.content = content

    def remove(self, name):
        self.judgments = [judgment for judgment in self.judgments if judgment.name != name]

    def values(self, **changes):
        """The `sources` section for these servers, with waits short enough for tests."""
        return {
            "mirror_url": f"{self.mirror.url}/data/",
            "acts_url": f"{self.mirror.url}/acts/",
            "court_url": f"{self.court.url}/judgements/",
            "archive_url": f"{self.archive.url}/",
            "requests_per_second": 1000,
            "timeout_seconds": 5,
            "retries": 2,
            "backoff_seconds": 0.01,
        } | changes

    def settings(self, **changes):
        return Sources(**self.values(**changes))

    def overrides(self, **changes):
        """The same settings as `section.key=value` strings, for `--set`."""
        return [f"sources.{key}={value}" for key, value in self.values(**changes).items()]

    def link(self, judgment):
        return f"{self.court.url}{UPLOADS}{quote(judgment.name)}" if judgment.linked else ""

    def mirror_index(self):
        index = io.StringIO()
        writer = csv.DictWriter(index, MIRROR_COLUMNS.split(), delimiter="\t")
        writer.writeheader()
        for judgment in self.judgments:
            writer.writerow(
                {
                    "doc_type": "lk_supreme_court_judgements",
                    "doc_id": judgment.doc_id,
                    "num": judgment.case_number,
                    "date_str": judgment.decided,
                    "description": judgment.parties,
                    "url_metadata": f"{self.court.url}/judgements/",
                    "lang": "en",
                    "url_pdf": self.link(judgment),
                    "parties": f"{judgment.parties} View More",
                    "judgement_by": "⚖ Hon. A. R. Welagedera J",
                }
            )
        return index.getvalue()

    def acts_index(self):
        """Each row's own link is to the court's stand-in, which would log a request for it."""
        rows = [
            [
                *("lk_acts", act.doc_id, act.doc_id[11:], act.certified, "An Act", "", act.language),
                *(f"{self.court.url}/acts/{act.name}", f"{act.number:02}/{act.certified.year}"),
            ]
            for act in self.acts
        ]
        return "".join("\t".join(map(str, row)) + "\n" for row in [ACTS_COLUMNS.split(), *rows])

    def court_page(self):
        return court_page(
            court_row(judgment.decided, judgment.case_number, judgment.parties, [self.link(judgment)])
            for judgment in self.judgments
        )

    def _at_mirror(self, path):
        if path == "/acts/docs_all.tsv":
            return LISTING, self.acts_index().encode()
        for act in self.acts:
            if path == f"/acts/{act.certified.year // 10}0s/{act.certified.year}/{act.doc_id}/doc.pdf":
                return act.name, act.content
        if path == "/data/docs_all.tsv":
            return LISTING, self.mirror_index().encode()
        for judgment in self.judgments:
            year = judgment.decided.year
            if path == f"/data/{year // 10}0s/{year}/{judgment.doc_id}/doc.pdf":
                return judgment.name, judgment.content
        return None

    def _at_court(self, path):
        if path.partition("?")[0] == "/judgements/":
            return LISTING, self.court_page().encode()
        return next(
            ((each.name, each.content) for each in self.judgments if path == UPLOADS + each.name), None
        )

    def _at_archive(self, path):
        stamp, _, original = path.removeprefix("/web/").partition("/")
        found = self._at_court(original.removeprefix(self.court.url))
        if found and stamp == "2id_":
            return found[0], f"/web/20240101000000id_/{quote(original, safe=':/')}"
        return found


def token_pdf(text, padding=2000):
    """Enough of a PDF to pass for a whole download. It has no pages to read."""
    return b"%PDF-1.4\n1 0 obj\n(" + text.encode() + b" " * padding + b")\nendobj\n%%EOF\n"


def court_row(decided, case_number, parties, links):
    """A row of the court's table, with a judge for each link; an empty link is a judge who only agreed."""
    parties = html.escape(parties.replace("'", "\\'"))
    judges = "".join(
        '<div class="jm-fe-judge-line"><span class="jm-fe-judge-badge">⚖ Hon. A. R. Welagedera J</span>'
        + (f'<a class="jm-fe-dl-btn-sm" href="{html.escape(link)}">Download</a>' if link else "")
        + "</div>"
        for link in links
    )
    return (
        f'<tr><td data-order="{decided}">{decided:%d %b %Y}</td>'
        f'<td><span class="jm-fe-case-code">{html.escape(case_number)}</span></td>'
        f'<td><span class="short-text">{parties[:20]}...</span><span class="full-text">{parties}</span>'
        f"<button>View More</button></td><td>{judges}</td>"
        '<td style="display:none"></td><td style="display:none"></td></tr>\n'
    )


def court_page(rows):
    return (
        '<!DOCTYPE html><html><head><meta charset="utf-8"></head><body><table id="jmFE_1_table"><thead><tr>'
        "<th>Date</th><th>Case No</th><th>Parties</th><th>Judges</th><th>Keywords</th><th>Legislation</th>"
        f"</tr></thead><tbody>{''.join(rows)}</tbody></table></body></html>"
    )
