"""The list of tools."""

from app.service.tools.browsing import get_outline, read_pages, read_section
from app.service.tools.calculating import calculate
from app.service.tools.comparing import diff_versions
from app.service.tools.definition import Tool
from app.service.tools.finding import find, search
from app.service.tools.querying import list_tables, query_tables
from app.service.tools.referring import links

LIBRARY_TOOLS = (
    Tool(get_outline),
    Tool(read_section),
    Tool(read_pages),
    Tool(search),
    Tool(find),
    Tool(links),
    Tool(diff_versions),
    Tool(list_tables),
    Tool(query_tables),
    Tool(calculate),
)
"""Those that a chat model has while it answers a question. An agent has them too."""

TABLE_TOOLS = (Tool(search), Tool(find), Tool(list_tables), Tool(query_tables), Tool(calculate))
"""Those that it has if the question is about tables, which have no sections, links or history."""
