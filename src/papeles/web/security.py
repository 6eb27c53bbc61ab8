"""Access control: the run's token, the Host and Origin checks, and the response headers."""

import secrets
from collections.abc import Callable

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from papeles.web.addresses import get_address

_SAFE_METHODS = ("GET", "HEAD")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with `no-referrer`, a form would send `Origin: null`
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


def get_cookie_name(request: Request, purpose: str) -> str:
    """Browsers share cookies among a host's ports, so two explorers need different names."""
    return f"papeles_{purpose}_{request.url.port or 80}"


class AccessMiddleware:
    """Require `token` as a bearer token, a query parameter or a cookie, and a same-origin request for a change."""

    def __init__(self, app: ASGIApp, token: str, render_refusal: Callable[[Request, int], Response]) -> None:
        self.app, self.token, self.render_refusal = app, token, render_refusal

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope)
        is_static = scope["path"].startswith("/static/")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update({**_HEADERS, "Cache-Control": "no-cache" if is_static else "no-store"})
                if self._is_token(request.query_params.get("token")):
                    cookie = f"{get_cookie_name(request, 'token')}={self.token}; HttpOnly; Path=/; SameSite=Lax"
                    headers.append("Set-Cookie", cookie)
            await send(message)

        handler = None if is_static else self._check_access(request)
        await (handler or self.app)(scope, receive, send_with_headers)

    def _is_token(self, candidate: str | None) -> bool:
        return secrets.compare_digest((candidate or "").encode(), self.token.encode())

    def _check_access(self, request: Request) -> Response | None:
        """Return the response that replaces the route's, if any."""
        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        is_in_address = self._is_token(request.query_params.get("token"))
        is_explicit = is_in_address or (scheme.lower() == "bearer" and self._is_token(credentials.strip()))
        if not is_explicit and not self._is_token(request.cookies.get(get_cookie_name(request, "token"))):
            response = self.render_refusal(request, 401)
            response.headers["WWW-Authenticate"] = "Bearer"
            return response
        if request.method not in _SAFE_METHODS:
            origin = request.headers.get("origin")
            is_same_origin = origin is not None and origin.partition("://")[2] == request.headers.get("host")
            return None if is_same_origin or (origin is None and is_explicit) else self.render_refusal(request, 403)
        if is_in_address and "text/html" in request.headers.get("accept", ""):
            # Remove the token from the address bar, so that a copied link does not carry it.
            return RedirectResponse(get_address(request, lang=request.query_params.get("lang")), 303)
        return None
