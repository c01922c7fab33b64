"""The tables that the completions for bash and zsh work from."""

from shlex import quote

from command_help import Command, Option

# The values that --help gives only in prose.
_WORDS = {
    "--background": "auto always never",
    "--by": "live allocated wait",
    "--fail-on": "growing lost unchecked lost,unchecked",
}


def _words(option: Option) -> list[str]:
    alternatives = [word for word in (option.value or "").split("|") if word.islower()]
    return list(option.choices) or _WORDS.get(option.names[-1], "").split() or alternatives


def bash_commands(commands: list[Command]) -> str:
    return " ".join(command.name for command in commands)


def bash_options(commands: list[Command]) -> str:
    """For each `COMMAND OPTION`: its value's name, and the words to offer for it."""
    return "\n".join(
        f"        [{quote(f'{command.name} {name}')}]="
        + quote(" ".join([option.value or "", *_words(option)]))
        for command in commands
        for option in command.options
        for name in option.names
    )


def zsh_commands(commands: list[Command]) -> str:
    return "\n".join("    " + quote(f"{command.name}:{command.summary}") for command in commands)


def _zsh_option(name: str, option: Option) -> str:
    text = option.text or ", ".join(option.choices)
    description = "[" + text.replace("[", r"\[").replace("]", r"\]") + "]"
    if not option.value:
        return f"*{name}{description}"
    words = _words(option)
    paths = {"DIR": "_files -/", "FILE": "_files", "PID": "_pids"}
    action = f"({' '.join(words)})" if words else paths.get(option.value, " ")
    joiner = "=" if name.startswith("--") else "+"
    return f"*{name}{joiner}{description}:{option.value}:{action}"


def zsh_options(commands: list[Command]) -> str:
    lines = []
    for command in commands:
        lines.append(f"    {command.name}) specs=(")
        lines += [
            "        " + quote(_zsh_option(name, option))
            for option in command.options
            for name in option.names
        ]
        lines.append("    ) ;;")
    return "\n".join(lines)
