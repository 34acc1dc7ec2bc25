"""Writes a study's results as files."""

import io
import json
import re
from collections.abc import Collection, Iterable, Mapping
from importlib import resources
from pathlib import Path
from typing import Any

import polars as pl

from unalike.errors import UnalikeError, check_choice, counted
from unalike.runtime.files import write_together
from unalike.runtime.progress import notices
from unalike.study.results.columns import COLUMNS
from unalike.study.results.packing import parts_of
from unalike.study.results.protocol import genres_of
from unalike.study.results.tables import Results
from unalike.tables import read_table
from unalike.tables.spreadsheets import spreadsheet_csv, spreadsheet_safe

FORMATS = ("csv", "parquet")


def export_files(results: Results, file_format: str = "csv") -> dict[str, Iterable[bytes]]:
    """Return each file's bytes by its name. They come in chunks, to save memory."""
    check_choice("format", file_format, FORMATS)
    files: dict[str, Iterable[bytes]] = {}
    tables = results.tables()
    tables["codebook"] = _without_placeholders(tables["codebook"], results.designs)
    for name, table in tables.items():
        parts = parts_of(results, name, table)
        if file_format == "parquet" and name != "codebook":
            buffer = io.BytesIO()
            pl.concat(parts).sink_parquet(buffer)
            files[f"{name}.parquet"] = [buffer.getvalue()]
        else:
            files[f"{name}.csv"] = spreadsheet_csv(part.collect() for part in parts)
    designs = {
        name: {key: frozen[key] for key in ("catalog", "design")}
        for name, frozen in results.designs.items()
    }
    files["designs.json"] = [json.dumps(designs, indent=2, ensure_ascii=False).encode()]
    if file_format == "csv":
        files["ordinal.R"] = [ordinal_script(results).encode()]
    return files


def _without_placeholders(codebook: pl.DataFrame, designs: Mapping[str, Any]) -> pl.DataFrame:
    """Replace each placeholder, such as {genre}, with what participants read: [Action / Drama]."""
    lines = codebook.to_dicts()
    for line in lines:
        if line.get("design"):
            texts = _placeholder_texts(designs[line["design"]]["design"], line["step"])
            for column in ("description", "values"):
                line[column] = _spelt_out(line[column], texts)
    return pl.DataFrame(lines, codebook.schema)


def _placeholder_texts(design: Mapping[str, Any], step_id: str) -> dict[str, list[str]]:
    """Return the texts that can take each placeholder's place in a step."""
    texts: dict[str, list[str]] = {}
    for levels in design["between"].values():
        for level in levels.values():
            for name, text in level.get("texts", {}).items():
                texts.setdefault(name, []).append(text)
    for step in design["steps"]:
        if step["id"] == step_id and (genres := genres_of(step)):
            texts["genre"] = genres
    return texts


def _spelt_out(text: str, texts: Mapping[str, list[str]]) -> str:
    def replacement(match: re.Match[str]) -> str:
        name, is_definition = match.groups()
        if name not in texts:
            return match[0]
        if is_definition:  # As in: Where framing is person, {source} is “a librarian”.
            return "the text is “"
        return f"[{' / '.join(dict.fromkeys(texts[name]))}]"

    return re.sub(r"{(\w+)}( is “)?", replacement, text)


def ordinal_script(results: Results) -> str:
    """Return the R script, with the columns of this study's between-subjects factors filled in."""
    names = {name for frozen in results.designs.values() for name in frozen["design"]["between"]}
    columns = {f"{name}_" if name in COLUMNS["participants"] else name for name in names}
    quoted = ", ".join(json.dumps(name) for name in sorted(columns) if name in results.participants)
    script = resources.files(__package__).joinpath("ordinal.R").read_text("utf-8")
    return script.replace("factors <- character()", f"factors <- c({quoted})") if quoted else script


def write_export(results: Results, folder: Path, file_format: str = "csv") -> list[str]:
    """Write the export and return its file names. Never overwrite another study's real data."""
    earlier = {kind: folder / f"participants.{kind}" for kind in FORMATS}
    for kind, file in earlier.items():
        if file.is_file() and (real := _real_people(file)):
            if results.simulated:
                raise UnalikeError(
                    f"{folder} holds real participants' data. Choose another folder."
                )
            if real.isdisjoint(results.participants["participant"]):
                raise UnalikeError(
                    f"{folder} holds the data of {counted(len(real), 'participant')}, of whom this "
                    "study has none. Choose another folder, or delete that one."
                )
        if kind != file_format and file.is_file():
            notices.warning(f"The .{kind} files in {folder} are from an earlier export.")
    files = export_files(results, file_format)
    write_together(folder, files)
    return list(files)


def _real_people(file: Path) -> set[str]:
    table = read_table(file, "", [], keep_others=True)
    if "simulated" not in table or "participant" not in table:
        return set()
    is_real = table.texts("simulated").str.to_lowercase() == "false"
    return set(table.texts("participant").filter(is_real))


def check_approvals(file: Path, ids: Collection[str], simulated: bool) -> None:
    """Refuse to overwrite real ids with bots' ids, with no ids, or with another study's."""
    if not file.is_file():
        return
    people = {line for line in file.read_bytes().split() if not line.startswith(b"bot-")}
    if people and (simulated or people.isdisjoint(approval_list(ids).split())):
        raise UnalikeError(
            f"{file} lists {counted(len(people), 'id')} that would be lost. Choose another name."
        )


def approval_list(ids: Iterable[str]) -> bytes:
    """Write one id per line for bulk approval, escaping any that a spreadsheet would evaluate."""
    given = pl.DataFrame({"id": list(ids)}, {"id": pl.String})
    is_plain = given["id"].str.contains(r"^-[\w.-]*$")
    lines = given["id"].zip_with(is_plain, spreadsheet_safe(given)["id"])
    return "".join(f"{line}\n" for line in lines).encode()
