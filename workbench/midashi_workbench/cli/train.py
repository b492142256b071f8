import click

from midashi.scoring.spans import Matching
from midashi_workbench.cli.dataset_options import dataset_options, matching_option
from midashi_workbench.cli.options import number
from midashi_workbench.cli.output import Output, output_options
from midashi_workbench.cli.terminal import fail_on, note, progress_bar
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.open_set import FROM_COMMAND_LINE
from midashi_workbench.store.systems import check_free


@click.command()
@dataset_options
@click.option("--system", default="learned", metavar="NAME", help="learned or distance-auto.")
@click.option("--save", metavar="NAME", help="Save the trained system under this name.")
@number("--folds", 2, "For cross-validation by site.", most=100, default=5)
@matching_option
@output_options
def command(
    dataset: Dataset, system: str, save: str | None, folds: int, matching: Matching, output: Output
) -> None:
    from midashi_workbench.evaluation.training import train

    if save is not None:
        check_free(dataset.workspace, save)
    with progress_bar("Training") as progress:
        training = train(dataset, system, folds, matching, progress, FROM_COMMAND_LINE)
    if save is not None:
        training.save(save)
    output.write([training.table()])
    note(f"Saved as {save}. Use it with --system." if save else "To keep it, add --save NAME.")
    fail_on(training.problems)
