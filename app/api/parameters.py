"""Find the query parameters that a route does not take. They are ignored, but not in silence."""

from collections.abc import Iterator
from urllib.parse import quote

from fastapi.dependencies.models import Dependant
from starlette.requests import Request

HEADER = "Mulu-Ignored-Parameters"

_NAMED = 10
_NAME_LENGTH = 40  # a proxy refuses a reply whose headers are long


def ignored_parameters(request: Request) -> str:
    """Return their names, percent-encoded and parted by commas, once the request is routed."""
    route = request.scope.get("route")
    if not (route and route.include_in_schema):
        return ""
    known = set(_declared(route.dependant))
    unknown = [name for name in request.query_params if name and name not in known]
    return ", ".join(quote(name[:_NAME_LENGTH], safe="") for name in unknown[:_NAMED])


def _declared(dependant: Dependant) -> Iterator[str]:
    yield from (field.alias for field in dependant.query_params)
    for dependency in dependant.dependencies:
        yield from _declared(dependency)
