"""`holdfast hub serve`: a hub's read-only JSON API and MCP server. A replica keeps nothing that it could lose."""
