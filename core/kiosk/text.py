"""Text for visitors, which the window translates. A plain `str`, such as a name, is never translated."""

from typing import Self


class Text(str):
    """The English text. It retains `template`, which is the key of its translations, and the `str.format` arguments."""

    template: str
    arguments: dict[str, object]

    def __new__(cls, template: str, /, **arguments: object) -> Self:
        text = super().__new__(cls, template.format(**arguments))
        text.template, text.arguments = template, arguments
        return text


def join_texts(first: str, second: str, separator: str = " ") -> Text:
    """Concatenate two texts so that each is still translated."""
    template = "{first}" + separator + "{second}"
    return Text(template, first=first, second=second)


def get_error_text(error: Exception) -> str:
    """Like `str(error)`, but a `Text` remains translatable."""
    return error.args[0] if error.args and isinstance(error.args[0], Text) else str(error)
