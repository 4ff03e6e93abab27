"""The terminal form."""

from typing import Any

from symbelief.notation.display import Display, Displayable, Formula, Label, Labels, Name, Table


def text(obj: Any, digits: int | None = None) -> str:
    """Anything as plain text."""
    match obj:
        case Displayable():
            return text(obj._display_())
        case Display():
            lines = [text(part) for part in obj.parts]
            lines += [f"where {text(Formula(*pair))}" for pair in obj.where]
            return "\n".join(lines + [f"provided {text(condition)}" for condition in obj.provided])
        case Table():
            return "\n".join("  ".join(map(text, row)) for row in (obj.header, *obj.rows))
        case Formula():
            return f" {obj.sign} ".join(map(text, obj.sides))
        case Name():
            return text(obj.head) + (f"({', '.join(map(text, obj.args))})" if obj.args else "")
        case Label():
            return str(obj.value)
        case Labels():
            return "{" + ", ".join(map(str, obj.values)) + "}"
        case tuple():
            return "".join(map(text, obj))
    return str(obj)
