"""The whole job on a generated shop."""

import shlex
import sys
from pathlib import Path
from shutil import which
from typing import Annotated

import typer

import lookalike
from lookalike.cli.audiences import show_audience
from lookalike.cli.data import totals
from lookalike.cli.invocation import invocation_of
from lookalike.cli.models import show_training
from lookalike.cli.seeds import show_seed

commands = typer.Typer()


@commands.command()
def demo(
    context: typer.Context,
    people: Annotated[int | None, typer.Option(metavar="N", help="The size of the shop. [default: 5000]")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Empty the workspace of the generated shop.")] = False,
) -> None:
    """Build an audience for a generated shop.

    The workspace is kept in ./demo-shop, unless -w names another. One that holds other data is refused.
    """
    from lookalike.demo import DemoOptions, load_demo, remove_demo

    DemoOptions.of(people=people)
    invocation = invocation_of(context)
    terminal, folder = invocation.terminal, invocation.chosen_folder or Path("demo-shop")
    if remove:
        remove_demo(lookalike.Workspace(folder))
        terminal.say(f"Removed the generated shop from {folder}. Opt-outs and erasures still hold.")
        terminal.result({"removed": True, "workspace": folder})
        return
    with terminal.working("Generating a shop"):
        loaded = load_demo(lookalike.Workspace(folder), people=people)

    terminal.heading(f"Generated shop: {totals(loaded.imported)}")
    terminal.say(f"  Nobody in it is real. Its files are in {loaded.shop.seed_file.parent}.")
    terminal.say()
    show_seed(terminal, loaded.seed)
    terminal.say()
    show_training(terminal, loaded.trained)
    terminal.say()
    audience = show_audience(terminal, loaded.audience)
    terminal.say()

    fans = loaded.share_of_fans()
    terminal.say(f"The seed was drawn from people whose main taste is {loaded.shop.seed_taste}, which no file states.")
    terminal.say(f"{fans['audience']:.0%} of the audience have that taste, against {fans['base']:.0%} of the base.")
    terminal.say()

    program = f"{program_name()} -w {shlex.quote(str(folder))}"
    terminal.heading("Try next")
    terminal.say(f"  {program} export {loaded.audience.name} --to meta --out audience.csv")
    terminal.say(f"  {program} report {loaded.audience.name}")
    terminal.say(f"  {program} expand {loaded.seed.name} --size 10%")
    terminal.say(f"  {program} similar {audience['top'][0]['user_id']}")
    steps = {"import": loaded.imported, "seed": loaded.seed.summary(), "train": loaded.trained, "audience": audience}
    terminal.result({"generated": True, "workspace": folder, **steps, "share_with_seed_taste": fans})


def program_name() -> str:
    """After `make demo` the program is in a virtual environment that is not on the PATH."""
    started_as = sys.argv[0]
    return shlex.quote(started_as) if Path(started_as).name == "lookalike" and not which("lookalike") else "lookalike"
