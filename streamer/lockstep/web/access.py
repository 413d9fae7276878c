"""Who may read the API."""

import hmac
from ipaddress import ip_address

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from lockstep.errors import UserError
from lockstep.settings.http import TOKEN_VARIABLE, HttpSettings

# These hold no data: the page asks for the token before it fetches any.
_OPEN_PATHS = ("/", "/healthz")


def access_guard(settings: HttpSettings) -> Middleware:
    """Refuses settings that would publish the API by accident."""
    token = settings.token
    if not (settings.host.is_loopback or token or settings.allow_unauthenticated):
        raise UserError(
            f"http.host = {settings.host} would let other machines read the API. Put a bearer token in "
            f"{TOKEN_VARIABLE}, or set http.allow_unauthenticated = true."
        )

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        if token:
            scheme, _, offered = request.headers.get("Authorization", "").partition(" ")
            given, wanted = (text.encode(errors="replace") for text in (offered.strip(), token.get_secret_value()))
            if request.path not in _OPEN_PATHS and not (
                scheme.lower() == "bearer" and hmac.compare_digest(given, wanted)
            ):
                raise web.HTTPUnauthorized(text="Send the bearer token.\n", headers={"WWW-Authenticate": "Bearer"})
        elif not settings.allow_unauthenticated and not _is_local_name(request.url.host or ""):
            raise web.HTTPForbidden(
                text=f"To serve this host name, set {TOKEN_VARIABLE} or http.allow_unauthenticated = true.\n"
            )
        return await handler(request)

    return guard


def _is_local_name(host: str) -> bool:
    """A web site can point its own public name at loopback and read the API through a visitor's browser."""
    try:
        ip_address(host)
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".internal"))
    return True
