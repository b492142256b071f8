import click

from midashi.batch import Workers
from midashi.errors import MidashiError
from midashi_workbench.cli.dataset_options import (
    chosen_layers,
    dataset_options,
    layers_option,
    split_option,
)
from midashi_workbench.cli.options import jobs_option
from midashi_workbench.cli.output import Output, output_options
from midashi_workbench.cli.terminal import fail_on, note
from midashi_workbench.store.datasets import Dataset, Split
from midashi_workbench.teamwork.agreement import measure_dataset


@click.command()
@dataset_options
@layers_option
@split_option
@output_options
@jobs_option
def command(
    dataset: Dataset, layers: list[str], split: Split | None, output: Output, jobs: int | None
) -> None:
    report = measure_dataset(dataset, chosen_layers(layers), split, workers=Workers(jobs))
    if report.by_layer:
        output.write(report.tables())
    else:
        note(*report.left_out)
    fail_on(report.problems)
    if not report.by_layer:
        raise MidashiError(f"No page of {dataset.name} has been finished by two people yet.")
