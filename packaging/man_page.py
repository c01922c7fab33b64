"""The commands' part of tenure(1)."""

from command_help import Command, Option


def _escape(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return "\n".join(r"\&" + line if line.startswith(".") else line for line in text.splitlines())


def _option(option: Option) -> list[str]:
    names = ", ".join(rf"\fB{_escape(name)}\fR" for name in option.names)
    if option.choices:
        return [
            line
            for word, text in option.choices.items()
            for line in (".TP", rf"{names} \fB{word}\fR", _escape(text))
        ]
    value = rf" \fI{option.value}\fR" if option.value else ""
    return [".TP", names + value, _escape(option.text)]


def summaries(commands: list[Command]) -> str:
    return "\n".join(f".TP\n.B {command.name}\n{_escape(command.summary)}" for command in commands)


def sections(commands: list[Command]) -> str:
    lines = []
    for command in commands:
        lines += [f".SH TENURE {command.name.upper()}", ".nf"]
        lines += [rf"\fB{_escape(usage)}\fR" for usage in command.usages]
        lines.append(".fi")
        for part in command.parts:
            lines += _option(part) if isinstance(part, Option) else [".PP", _escape(part)]
    return "\n".join(lines)
