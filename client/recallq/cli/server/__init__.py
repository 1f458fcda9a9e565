"""The commands that run recallq. Each loads the server's code only once it is called."""

import typer

from recallq.cli.server import backups, demo, doctor, processes, up

app = typer.Typer()
_ON_ONE_MACHINE = (up.up, demo.demo, backups.backup, backups.restore)
for command in (*_ON_ONE_MACHINE, processes.serve, processes.worker, processes.migrate, doctor.doctor):
    app.command(rich_help_panel="Run")(command)
