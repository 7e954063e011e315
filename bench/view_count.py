"""Finds the views of a repository, as a check on viewshed that shares none of its code. Needs PyYAML."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

WILDCARD = "*"
PROSE = {".md", ".rst", ".txt", ".adoc", ".html", ".drawio", ".svg", ".csv", ".log"}
HASH_COMMENTS = {".py", ".sh", ".bash", ".yml", ".yaml", ".tf", ".r", ".ipynb", ""}

PLACEHOLDER = r"""\{\{.*?\}\}|\$?\{[^{}\n]*\}|\$\w+|%s|\\\d|["']\s*\+[^+;]*\+\s*f?["']+"""
CREATE_VIEW = re.compile(
    rf"""\bcreate\s+(?:(?:or|replace|refresh|global|temp|temporary|materialized|streaming|live|incremental)\s+)*
    view\s+(?:if\s+not\s+exists\s+)?
    (?P<name>identifier\s*\(.*?\)|(?:{PLACEHOLDER}|\\"|[\w.`"-]){{1,200}})
    (?:\s*\(|["'\s+\\]+(?:as|comment|tblproperties|using|with\s+(?:schema|metrics)|(?:partitioned|cluster)\s+by|security)\b)
    """,
    re.IGNORECASE | re.VERBOSE,
)
PLAIN_JINJA = re.compile(r"\{#.*?#\}|\{\{-?\s*(?:ref|source|var|config)\s*\(.*?\)\s*-?\}\}", re.DOTALL)


class Counted(NamedTuple):
    file: Path
    line: int
    name: str
    needs_macros: bool = False


def plain_name(name: str) -> str:
    """The last part of a name, in lower case, with a wildcard for each placeholder."""
    if name.lower().startswith("identifier"):
        return WILDCARD
    return re.sub(r'[\\`"]', "", re.sub(PLACEHOLDER, WILDCARD, name)).rsplit(".", 1)[-1].lower()


def blank(pattern: str, text: str) -> str:
    """Takes out what matches, and keeps its line breaks."""
    return re.sub(pattern, lambda found: "\n" * found.group().count("\n"), text, flags=re.MULTILINE)


def text_of(file: Path) -> str:
    data = file.read_bytes()
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return data.decode("utf-16", errors="replace")
    return "" if b"\0" in data else data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def code_of(file: Path) -> str:
    """The text of a file without its comments and prose."""
    text = text_of(file)
    suffix = file.suffix.lower()
    if "view" not in text.lower():
        return ""
    if suffix == ".ipynb":
        cells = [cell for cell in json.loads(text).get("cells", []) if cell["cell_type"] == "code"]
        text = "\n# COMMAND ----------\n".join("".join(cell["source"]) for cell in cells)
    elif suffix == ".json":
        text = text.replace("\\r", "").replace("\\n", "\n").replace("\\t", " ").replace('\\"', '"')
    text = blank(r"^(?:#|--|//) MAGIC ?", text)
    text = blank(r"^ *%md\b(?:.*\n)*?(?=.* COMMAND -{10}|.*\Z)", text)
    text = blank(r"(?:^|(?<=[\s;]))(?:/\*[\s\S]*?\*/|//.*)", text)
    # In a shell script, two dashes start an option.
    text = blank(r"^\s*--.*" if suffix in (".sh", ".bash") else r"--.*", text)
    return blank(r"(?:^|(?<=\s))#.*", text) if suffix in HASH_COMMENTS else text


def statements_in(file: Path) -> Iterator[Counted]:
    code = code_of(file)
    names = set()
    for found in CREATE_VIEW.finditer(code):
        if found["name"].lower() not in names:
            names.add(found["name"].lower())
            line = code.count("\n", 0, found.start()) + 1
            yield Counted(file, line, plain_name(found["name"]), needs_macros="{% macro" in code)


def mapping_in(file: Path) -> dict[str, Any]:
    try:
        document = yaml.safe_load(text_of(file))
    except yaml.YAMLError:
        return {}
    return document if isinstance(document, dict) else {}


def model_settings(tree: Any, path: list[str]) -> dict[str, Any]:
    """What `models:` of a dbt_project.yml sets for a model. The innermost setting wins."""
    settings: dict[str, Any] = {}
    for part in [*path, None]:
        if not isinstance(tree, dict):
            break
        settings.update((key.lstrip("+"), value) for key, value in tree.items() if not isinstance(value, dict))
        tree = tree.get(part)
    return settings


def models_of(project_file: Path) -> Iterator[Counted]:
    project = mapping_in(project_file)
    for models in (project_file.parent / path for path in project.get("model-paths", ["models"])):
        described = {
            model["name"]: model.get("config") or {}
            for file in models.rglob("*.y*ml")
            for model in mapping_in(file).get("models") or []
        }
        for file in sorted(models.rglob("*.sql")):
            text = blank(r"\{#[\s\S]*?#\}", text_of(file))
            path = [project["name"], *file.relative_to(models).parent.parts, file.stem]
            settings = {**model_settings(project.get("models"), path), **described.get(file.stem, {})}
            for call in re.findall(r"\bconfig\s*\((.*?)\)\s*-?\}\}", text, re.DOTALL):
                settings.update(re.findall(r"""(materialized|alias)["']?\s*[=:]\s*["'](\w+)""", call))
                if re.search(r"enabled\s*=\s*false", call, re.IGNORECASE):
                    settings["enabled"] = False
            if settings.get("materialized", "view") in ("view", "materialized_view") and settings.get("enabled", True):
                needs_macros = re.search(r"\{[{%]", PLAIN_JINJA.sub("", text)) is not None
                yield Counted(file, 1, plain_name(settings.get("alias", file.stem)), needs_macros)


def count_views(checkout: Path) -> list[Counted]:
    """Each name that a file gives to a view, and each dbt model that is one. What dbt generates is left out."""
    files = sorted(file for file in checkout.rglob("*") if file.is_file() and ".git" not in file.parts)
    generated = {
        file.parent / name for file in files if file.name == "dbt_project.yml" for name in ("target", "dbt_packages")
    }
    views: list[Counted] = []
    for file in files:
        if file.suffix.lower() not in PROSE and generated.isdisjoint(file.parents):
            views.extend(models_of(file) if file.name == "dbt_project.yml" else statements_in(file))
    return views
