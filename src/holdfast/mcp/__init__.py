"""The MCP adapter: operations as tools."""
