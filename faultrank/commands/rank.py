"""`faultrank rank`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from faultrank.commands.options import Output, reads_a_tree
from faultrank.commands.table_options import Faults, TargetOption
from faultrank.output.files import check_destination, write_table
from faultrank.output.ranked import print_ranked
from faultrank.output.terminal import print_notes, progress_bar

if TYPE_CHECKING:
    from predictor.ranking import Ranking
    from predictor.tables import Level

_MOST_MODULES_SHOWN = 10


@reads_a_tree
def rank(
    source: Annotated[Path, Argument(metavar="PATH|TABLE", help="A source tree, or a table of metrics.")] = Path(),
    level: Annotated[
        Literal["file", "class", "module"] | None, Option(help="What to rank: by default files, or a table's own rows.")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME|FILE", help="history, code, el-emam, or a file from `faultrank train`.")
    ] = None,
    faults: Faults = None,
    target: TargetOption = "any",
    order: Annotated[
        Literal["risk", "density"], Option(help="density ranks by risk per line, for a fixed review budget.")
    ] = "risk",
    top: Annotated[int, Option(min=1, metavar="N", help="How many rows the terminal shows.")] = 20,
    output: Output = None,
    **options: Any,
) -> None:
    """List the most fault-prone modules and files, with the reasons.

    \b
    Examples:
      faultrank rank .
      faultrank rank src --level class --order density -o ranking.csv
      faultrank rank metrics.csv --model model.json
    """
    from faultrank.jobs.rank import ranking

    check_destination(output)
    with progress_bar() as progress:
        result = ranking(
            source, level=level, model=model, faults=faults, target=target, order=order, progress=progress, **options
        )
    table = result.frame()
    if output:
        write_table(table, output)
    else:
        if result.level != "module" and len(result.tables.get("module", ())) > 1:
            _print_top(result, "module", min(top, _MOST_MODULES_SHOWN))
            print()
        _print_top(result, result.level, top)
    print_notes(table)


def _print_top(result: "Ranking", level: "Level | None", top: int) -> None:
    from predictor.datasets import row_names
    from predictor.tables import PLURAL, measured_table

    rows = result.tables[level]
    first = rows.head(top)
    names = row_names(measured_table(rows.drop(columns=["rank", "reasons"]), result.source)).head(top)
    basis = " per line" if result.order == "density" else ""
    print_ranked(first, names, level or "row", f"The {len(first)} riskiest{basis} of {len(rows):,} {PLURAL[level]}")
