"""The commands that run recallq. Each loads the server's code only once it is called."""

import typer

from recallq.cli.server import demo, doctor, processes, up

app = typer.Typer()
for command in (up.up, demo.demo, processes.serve, processes.worker, processes.migrate, doctor.doctor):
    app.command(rich_help_panel="Run")(command)
