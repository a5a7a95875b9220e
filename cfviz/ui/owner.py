"""Which browser is visiting: a random token in a cookie, which no link or script ever sees."""

import re
import secrets
from collections.abc import Mapping

from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import Response

_COOKIE = "cfviz_owner"
_LIFETIME = 400 * 24 * 3600  # seconds: the longest that browsers allow, renewed at every visit


def owner_token(cookies: Mapping[str, str]) -> str:
    """The token in these cookies, or a new one."""
    token = str(cookies.get(_COOKIE))
    return token if re.fullmatch(r"[0-9a-f]{64}", token) else secrets.token_hex(32)


class OwnerCookie(BaseHTTPMiddleware):
    """Sets the cookie with the page, so that it is there before the app first runs."""

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        response = await call_next(request)
        # A frame in another site is sent no cookie, and must not replace the one that exists.
        is_page = request.headers.get("sec-fetch-dest", "document") == "document"
        if is_page and request.method == "GET" and "text/html" in request.headers.get("accept", ""):
            response.headers["Cache-Control"] = "no-store"
            response.set_cookie(
                _COOKIE,
                owner_token(request.cookies),
                max_age=_LIFETIME,
                httponly=True,
                samesite="lax",
                secure=request.url.scheme == "https",
            )
        return response
