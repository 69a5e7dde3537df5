"""The `faultrank` command: its subcommands and its exit codes."""

import gc
import os
import sys
from typing import Annotated

import typer

from extractor.running.memory import collect_rarely
from faultrank.commands.backtest import backtest
from faultrank.commands.classify import classify
from faultrank.commands.compare import compare
from faultrank.commands.dataset import dataset
from faultrank.commands.diff import diff
from faultrank.commands.explain import explain
from faultrank.commands.faults import faults
from faultrank.commands.hazards import hazards
from faultrank.commands.metrics import metrics
from faultrank.commands.output_checks import CheckedApp
from faultrank.commands.plan import plan
from faultrank.commands.rank import rank
from faultrank.commands.train import train
from faultrank.commands.validate import validate
from faultrank.errors import InputError
from faultrank.interrupts import exit_on_signals
from faultrank.output.terminal import say

app = CheckedApp(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(rank)
app.command()(plan)
app.command()(hazards)
app.command()(diff)
app.command()(backtest)
app.command()(metrics)
app.command()(faults)
app.command()(classify)
app.command()(dataset)
app.command()(validate)
app.command()(compare)
app.command()(train)
app.command()(explain)


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Find the fault-prone parts of a Java or C++ tree. No build is needed.

    \b
    Examples:
      faultrank rank .                     the riskiest modules and files, and why
      faultrank plan .                     the methods to read in two days
      faultrank hazards .                  likely races, deadlocks and leaks
      faultrank diff . --since main        what to review in this branch
      faultrank backtest .                 test the ranking on past fixes
      faultrank metrics . -o metrics.csv   every metric of every class
    """
    if version:
        from importlib.metadata import version as installed

        typer.echo(f"faultrank {installed('faultrank')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


def main() -> None:
    """Runs the command line, and turns an error into a one-line message and an exit code."""
    exit_on_signals()
    collect_rarely(objects=300_000)  # more than the imports make, which are never garbage
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small, and idle threads keep a core busy
    try:
        # On Windows, typer would replace a glob for --exclude by the files of the current folder that match it.
        sys.exit(app(standalone_mode=False, windows_expand_args=False))
    except InputError as error:
        say(f"faultrank: {error}")
        sys.exit(2)
    except typer.TyperException as error:
        message = error.format_message().replace("Value error, ", "")
        say(f"faultrank: {message}{'' if message.endswith(('.', '?', ')')) else '.'} See --help.")
        sys.exit(2)
    except OSError as error:
        say(f"faultrank: {error}")
        sys.exit(1)
    finally:
        gc.freeze()  # or Python would spend a tenth of the run freeing a large system, object by object
