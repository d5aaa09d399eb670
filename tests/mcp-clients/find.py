"""The official Python client finds what the TypeScript clients saved."""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters


async def main() -> None:
    async with Client(StdioServerParameters(command=sys.argv[1])) as client:
        listed = await client.list_tools()
        assert "search_memory" in [tool.name for tool in listed.tools]
        result = await client.call_tool("search_memory", {"query": "greetings"})
        found = json.loads(result.content[0].text)["results"]
        authors = {hit["about"].split(" by ")[1].split(",")[0] for hit in found}
        assert authors == {"sdk", "handshake", "discovery"}, authors
        assert (await client.call_tool("remember", {})).is_error
    print("Python client: ok")


asyncio.run(main())
