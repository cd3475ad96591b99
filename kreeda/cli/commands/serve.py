from typing import Annotated

import typer


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="The port; 0 takes any free one.")] = 8000,
    rules: Annotated[list[str] | None, typer.Option(metavar="FILE", help="A rule file to offer; repeatable.")] = None,
    agent: Annotated[
        list[str] | None, typer.Option(metavar="[LABEL=]NAME", help="An agent of your own to offer; repeatable.")
    ] = None,
    folder: Annotated[str | None, typer.Option(help="Where games are kept; by default your data folder.")] = None,
    open_browser: Annotated[bool, typer.Option("--open", help="Open the page in your browser.")] = False,
    house_rules: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="A Python file of house rules to offer; repeatable.")
    ] = None,
    move_time: Annotated[float, typer.Option(metavar="SECONDS", help="Your own bot's time for a decision.")] = 30,
) -> None:
    """Play against the agents in your browser."""
    from kreeda import web

    offered = {"rules": rules or (), "agents": agent or (), "house_rules": house_rules or ()}
    web.serve(host=host, port=port, folder=folder, open_browser=open_browser, move_time=move_time, **offered)
