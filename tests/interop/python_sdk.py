"""Lists, gets, completes and hears of a change with the official Python SDK. Prints the revision.

Use: python_sdk.py legacy|modern LIBRARY TARGET, where TARGET is JSON: {command, args} or {url, key}.
"""

import json
import sys
from contextlib import AsyncExitStack
from pathlib import Path

import anyio
import httpx2
from mcp import Client, StdioServerParameters, types
from mcp.client import Transport
from mcp.client.streamable_http import streamable_http_client


async def names(client: Client) -> list[str]:
    return [prompt.name for prompt in (await client.list_prompts()).prompts]


async def text(client: Client, name: str, **values: str) -> str:
    content = (await client.get_prompt(name, values)).messages[0].content
    assert isinstance(content, types.TextContent)
    return content.text


async def check(era: str, library: str, target: str) -> None:
    noticed = anyio.Event()

    async def on_message(message: object) -> None:
        if isinstance(message, types.PromptListChangedNotification):
            noticed.set()

    async with AsyncExitStack() as stack:
        where = json.loads(target)
        server: StdioServerParameters | Transport
        if "url" in where:
            http = httpx2.AsyncClient(headers={"X-API-Key": where["key"]}, timeout=30)
            server = streamable_http_client(where["url"], http_client=await stack.enter_async_context(http))
        else:
            server = StdioServerParameters(**where)
        mode = "legacy" if era == "legacy" else "auto"
        client = await stack.enter_async_context(Client(server, mode=mode, message_handler=on_message))

        listed = await names(client)
        assert "whoami" in listed and "audit" not in listed, listed
        assert await text(client, "greet", who="Ada") == "Write a friendly greeting for Ada."
        assert await text(client, "whoami") == "authenticated in [editors]"
        greet = types.PromptReference(type="ref/prompt", name="greet")
        assert (await client.complete(greet, {"name": "tone", "value": "fo"})).completion.values == ["formal"]

        fresh = Path(library, "fresh.yaml")
        if era == "legacy":
            # The client opens its stream in the background, so the first change may come too early.
            while not noticed.is_set():
                fresh.write_text(f"description: At {anyio.current_time()}.\naccess: public\nbody: Fresh.\n")
                with anyio.move_on_after(1):
                    await noticed.wait()
        else:
            async with client.listen(prompts_list_changed=True) as changes:
                fresh.write_text("access: public\nbody: Fresh.\n")
                await anext(aiter(changes))
        assert "fresh" in await names(client)
        print(client.protocol_version)


if __name__ == "__main__":
    anyio.run(check, sys.argv[1], sys.argv[2], sys.argv[3])
