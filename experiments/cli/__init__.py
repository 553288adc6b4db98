"""The `gluerl` command. Each `command_*` module holds one subcommand, and imports what is heavy only when it runs."""

import io
import sys
from collections.abc import Sequence

import typer

from gluerl.experiments.cli.command_check import check_command
from gluerl.experiments.cli.command_learn_model import learn_model_command
from gluerl.experiments.cli.command_list import list_command
from gluerl.experiments.cli.command_report import report_command
from gluerl.experiments.cli.command_reproduce import reproduce_command
from gluerl.experiments.cli.command_run import run_command
from gluerl.experiments.cli.command_sockets import agent_command, environment_command, serve_command
from gluerl.experiments.cli.command_sweep import sweep_command
from gluerl.experiments.cli.command_watch import watch_command

app = typer.Typer(
    help="Plug in an agent, plug in an environment, run an experiment.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
app.command("list")(list_command)
app.command("run")(run_command)
app.command("sweep")(sweep_command)
app.command("watch")(watch_command)
app.command("report")(report_command)
app.command("learn-model")(learn_model_command)
app.command("check")(check_command)
app.command("reproduce")(reproduce_command)
app.command("serve")(serve_command)
app.command("agent")(agent_command)
app.command("environment")(environment_command)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line and exit."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every console can show a λ.
    app(arguments, prog_name="gluerl")
