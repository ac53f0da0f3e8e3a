import ast
import re
from pathlib import Path

import lookalike
from lookalike.app.wording import for_a_page

FLAG = re.compile(r"(?<![\w-])--[a-z]")


def messages(node):
    """The texts in some code, with a word in place of each value."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "it" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):  # not a docstring
        for child in ast.iter_child_nodes(node):
            yield from messages(child)


def test_no_message_names_a_flag_on_a_page():
    package = Path(lookalike.__file__).parent
    files = [file for file in package.rglob("*.py") if file.relative_to(package).parts[0] not in ("cli", "api")]
    texts = [text for file in files for text in messages(ast.parse(file.read_text())) if " " in text]
    assert len(with_flags := list(filter(FLAG.search, texts))) > 10
    assert list(filter(FLAG.search, map(for_a_page, with_flags))) == []
