"""account: the people of a shared server."""

from pathlib import Path
from typing import Annotated

import typer

from medsift.accounts import keys, people
from medsift.accounts.passwords import MAX_PASSWORD_LENGTH, check_password_rules, set_password
from medsift.cli.common import Data, Format, OutputFormat, emit, say
from medsift.files import decode_text, read_file
from medsift.library import Library

commands = typer.Typer(no_args_is_help=True, help="Give the people of a shared server their own accounts.")
app = typer.Typer()
app.add_typer(commands, name="account")

Name = Annotated[str, typer.Argument(help="The account's name.")]
PasswordFile = Annotated[
    Path | None,
    typer.Option(help="A file that holds the password, or - for standard input. Else it is asked."),
]


@commands.command()
def add(
    name: Name,
    administrator: Annotated[bool, typer.Option(help="May add people and change the data.")] = False,
    password_file: PasswordFile = None,
    data: Data = None,
) -> None:
    """Add an account. The first is an administrator's. From then on, everyone must sign in."""
    library, password = Library(data), _chosen_password(password_file)
    name = people.add_account(library, name, administrator=administrator)
    set_password(library, name, password)
    say(f"Added {name}.")


@commands.command()
def password(name: Name, password_file: PasswordFile = None, data: Data = None) -> None:
    """Set an account's password, and end its sessions, tokens and feed addresses."""
    set_password(Library(data), name, _chosen_password(password_file))
    say("The password is set.")


@commands.command("list")
def list_all(data: Data = None, output: Format = OutputFormat.TEXT) -> None:
    """List the accounts."""
    accounts = people.list_accounts(Library(data))
    lines = (a.name + " (administrator)" * a.administrator + " (closed)" * a.closed for a in accounts)
    emit({"accounts": accounts}, output, lambda: lines)


@commands.command()
def token(
    name: Name, label: Annotated[str, typer.Option(help="What it is for.")] = "A script", data: Data = None
) -> None:
    """Print a new token, with which a script acts as this account."""
    print(keys.issue_key(Library(data), name, "token", label))


@commands.command()
def withdraw(name: Name, data: Data = None) -> None:
    """Withdraw all of an account's sessions, tokens and feed addresses."""
    keys.withdraw_all_keys(Library(data), name)
    say("They are withdrawn.")


@commands.command()
def close(name: Name, data: Data = None) -> None:
    """Close an account. Its judgements stay, and a new password opens it again."""
    people.close_account(Library(data), name)
    say("The account is closed.")


def read_password(file: Path) -> str:
    return decode_text(read_file(file, 4 * MAX_PASSWORD_LENGTH)).strip()


def _chosen_password(file: Path | None) -> str:
    chosen = (
        read_password(file)
        if file
        else typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    )
    check_password_rules(chosen)
    return chosen
