"""Imports point one way, and only the outer layers draw or print."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "agentkit"
LAYERS = [
    {"errors"},
    {"paths", "cancellation", "text"},
    {"private_files"},
    {"presets"},
    {"models"},
    {"tools"},
    {"agent"},
    {"store", "tracing", "markup"},
    {"experiments"},
    {"api"},
    {"ui"},
    {"cli"},
    {"__init__", "__main__"},
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}


def imports():
    for file in PACKAGE.rglob("*.py"):
        layer = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((file, layer, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{file} has a relative import"
                yield from ((file, layer, f"{node.module}.{alias.name}") for alias in node.names)


def test_imports_point_one_way():
    upward = [
        (str(file), module)
        for file, layer, module in imports()
        if module.startswith("agentkit.")
        and (target := module.split(".")[1]) not in (layer, "__version__")
        and RANK[target] >= RANK[layer]
    ]
    assert upward == []


def test_only_the_outer_layers_draw_or_print():
    homes = {"streamlit": {"ui", "cli"}, "rich": {"cli"}, "typer": {"cli"}}
    strays = [
        (str(file), module)
        for file, layer, module in imports()
        if layer not in homes.get(module.split(".")[0], {layer})
    ]
    assert strays == []
