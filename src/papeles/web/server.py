"""Bind a socket, make the run's token, and serve the app until interrupted."""

import ipaddress
import logging
import secrets
import socket
from collections.abc import Callable
from pathlib import Path

from papeles.errors import PapelesError, require
from papeles.files import check_writable
from papeles.store.database import open_store

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")
_SHUTDOWN_TIMEOUT_SECONDS = 2

log = logging.getLogger(__name__)


def _bind_socket(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise PapelesError(
            f"cannot listen on {host}, port {port}: {error.strerror}; change --port or --host"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a response waits 40 ms for an acknowledgement
    return listener


def get_host_policy(host: str, bound_address: str) -> tuple[str, list[str]]:
    """Return the host name for the printed URL, and the names that a request's `Host` may have.

    On loopback, any other name is refused, so that a web site cannot reach the app by rebinding its own name.
    """
    address = ipaddress.ip_address(bound_address)
    name = socket.gethostname() if address.is_unspecified else f"[{host}]" if ":" in host else host
    return name, [name, *_LOOPBACK_NAMES] if address.is_loopback else ["*"]


def serve_store(path: Path, host: str, port: int, model: str, on_ready: Callable[[str], None]) -> None:
    """Create or migrate the store if need be. `on_ready` gets the URL with the token, once it accepts connections."""
    uvicorn, *_ = (require(module, "explore") for module in ("uvicorn", "starlette", "babel", "python_multipart"))
    from papeles.web.app import create_app

    with _bind_socket(host, port) as listener:
        if not path.exists():
            check_writable(path)
            log.info("%s does not exist; starting an empty store there", path)
        with open_store(path, create=True):
            pass
        bound_address, port = listener.getsockname()[:2]
        name, allowed_hosts = get_host_policy(host, bound_address)
        if "*" in allowed_hosts:
            log.warning(
                "the traffic is not encrypted, and anyone on the network who has the token can read and change %s", path
            )
        token = secrets.token_urlsafe(24)
        config = uvicorn.Config(
            create_app(path.absolute(), token, allowed_hosts, model),
            log_level="warning",
            access_log=False,  # it would record the token and every search
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_SECONDS,
        )
        on_ready(f"http://{name}:{port}/?token={token}")
        uvicorn.Server(config).run([listener])
