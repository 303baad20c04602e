"""Starting the site."""

import gc
import ipaddress
import os
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from threadpoolctl import threadpool_limits

from scaleqa_dagster.configuration import TOKEN_VARIABLE
from scaleqa_dagster.errors import NoIndex, UserError
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.web.app import create_app

SHORTEST_TOKEN = 16
MOST_CONNECTIONS = 200
# Room for the longest query in any script, so that it is the query's own limit that refuses one.
LARGEST_REQUEST_HEAD = 1_000_000


def serve(library: Library, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Serve the site until it is stopped. An address that others could reach needs a token."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip() or None
    if token and not (len(token) >= SHORTEST_TOKEN and token.isascii()):
        raise UserError(f"{TOKEN_VARIABLE} must have at least {SHORTEST_TOKEN} ASCII characters.")
    if not token and not _is_loopback(host):
        raise UserError(
            f"Other machines could reach '{host}', so set {TOKEN_VARIABLE} to a secret of at least "
            f"{SHORTEST_TOKEN} characters, which they must then give."
        )
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise UserError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with suppress(NoIndex):
        library.search("appeal")  # Loads the models, which the first visitor would else wait for.
    # The requests fill the cores. Threads within one small product would only spin while they wait.
    threadpool_limits(1, "blas")
    gc.freeze()  # Or each full collection would walk the whole index, and stall a request.
    announce(f"http://{f'[{host}]' if ':' in host else host}:{port}/")
    app = create_app(library, token, host)
    config = uvicorn.Config(
        app,
        http="h11",
        h11_max_incomplete_event_size=LARGEST_REQUEST_HEAD,
        limit_concurrency=MOST_CONNECTIONS,
        log_level="warning",
    )
    uvicorn.Server(config).run([listener])


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
