"""`eigenblock autostart`: start the kiosk at login, and restart it after a failure."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from eigenblock.app.cli.event_outputs import create_senders
from eigenblock.app.cli.output import print_line
lazy from eigenblock.app.autostart.configuration import AutostartConfiguration, get_configuration_path, get_log_path
lazy from eigenblock.app.autostart.login_entries import build_module_command, create_login_entry
lazy from eigenblock.core.common.text import normalize_name
lazy from eigenblock.core.gallery.store import Gallery

# A login session does not inherit the shell's variables: these configure the kiosk, PostgreSQL and TLS.
SAVED_VARIABLE_PREFIXES = ("EIGENBLOCK_", "PG", "SSL_CERT_")

app = typer.Typer(help="Start the kiosk at login, and restart it after a failure.", no_args_is_help=True)


@app.command("install", context_settings={"ignore_unknown_options": True})
def install_autostart(
    context: typer.Context,
    kiosk_arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[KIOSK_OPTIONS]", help="Any options of `eigenblock kiosk`.")
    ] = None,
) -> None:
    """Start the kiosk at each login of the current user, with these options and the current EIGENBLOCK_ variables."""
    arguments = kiosk_arguments or []
    _validate_kiosk_arguments(context, arguments)
    path, entry = get_configuration_path(), create_login_entry()
    environment = {name: value for name, value in os.environ.items() if name.startswith(SAVED_VARIABLE_PREFIXES)}
    command = build_module_command("eigenblock.app.cli", "kiosk", *arguments)
    entry.install(build_module_command("eigenblock.app.autostart.supervisor", str(path)))
    AutostartConfiguration(command, str(Path.cwd()), environment).save(path)
    print_line(f"The kiosk starts at your next login: {entry.label}")
    print_line(f"Saved variables: {', '.join(sorted(environment)) or 'none'}")
    print_line(f"Log: {get_log_path(path)}")


@app.command("remove")
def remove_autostart() -> None:
    """Remove the login entry and the saved variables. A running kiosk continues, but is not restarted."""
    entry = create_login_entry()
    get_configuration_path().unlink(missing_ok=True)
    try:
        entry.remove()
    except FileNotFoundError:
        print_line("The kiosk was not set to start at login.")
    else:
        print_line(f"Removed {entry.label}")


def _validate_kiosk_arguments(context: typer.Context, arguments: list[str]) -> None:
    """Raise now for options that would fail at every login, where nobody sees the error."""
    root: Any = context.find_root()
    options = root.command.commands["kiosk"].make_context("kiosk", list(arguments), parent=root).params
    if options["reset_pin"] or options["write_events"]:
        raise typer.BadParameter("--reset-pin and --events need a terminal, which a login entry does not have.")
    create_senders(options["webhook_url"], options["mqtt_url"], normalize_name(options["station_name"] or "kiosk"), ())
    Gallery(options["gallery_location"]).close()  # parses a URL without connecting
