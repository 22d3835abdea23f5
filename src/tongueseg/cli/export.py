from pathlib import Path

import click

from tongueseg.cli import options
from tongueseg.cli.terminal import say
from tongueseg.errors import needs_extra


@click.command()
@click.argument("source")
@options.output("The .onnx file to write.", options.NEW_FILE)
@click.option(
    "--photos", type=options.FOLDER, help="Photos to check it on; a checkpoint needs them."
)
@click.option(
    "--int8", is_flag=True, help="Make it faster and smaller, if its masks stay the same."
)
@click.option("--trainable", is_flag=True, help="Also write half-precision weights beside it.")
@click.option("--recipe", type=options.FILE, help="Needed if the network is your own code.")
@click.option(
    "--standalone", is_flag=True, help="From a model, one graph that goes from photo to mask."
)
def export(
    source: str,
    output: Path,
    photos: Path | None,
    int8: bool,
    trainable: bool,
    recipe: Path | None,
    standalone: bool,
) -> None:
    """Turn a checkpoint, a run or "shipped" into one ONNX file, checked against PyTorch.

    With --standalone, SOURCE is an exported model, a run or "shipped", and PyTorch is not needed.
    """
    if standalone:
        if photos or int8 or trainable or recipe:
            raise click.UsageError("--standalone takes a model as it is, and no other option")
        with needs_extra("standalone", "--standalone"):
            from tongueseg.standalone.exporting import export_standalone

        export_standalone(source, output)
        return say(f"Wrote {output}: {output.stat().st_size / 1e6:.1f} MB.")
    if not photos:
        raise click.UsageError("give --photos, to check the exported model on")
    with needs_extra("train", "exporting"):
        from tongueseg.training.export.exporting import export_named
        from tongueseg.training.recipe import read_recipe

    if recipe:
        read_recipe(recipe)  # which allows its network to be imported
    say(export_named(source, output, photos, int8, trainable).describe(output))
