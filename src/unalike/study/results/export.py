"""Writes a study's results as files."""

import io
import json
from collections.abc import Collection, Iterable
from importlib import resources
from pathlib import Path

import polars as pl

from unalike.errors import UnalikeError, check_choice, counted
from unalike.runtime.files import write_together
from unalike.runtime.progress import notices
from unalike.study.results.columns import COLUMNS
from unalike.study.results.packing import parts_of
from unalike.study.results.tables import Results
from unalike.tables import read_table
from unalike.tables.spreadsheets import spreadsheet_csv, spreadsheet_safe

FORMATS = ("csv", "parquet")


def export_files(results: Results, file_format: str = "csv") -> dict[str, Iterable[bytes]]:
    """Each file's bytes come in parts, since a large table's text would outgrow the table."""
    check_choice("format", file_format, FORMATS)
    files: dict[str, Iterable[bytes]] = {}
    for name, table in results.tables().items():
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


def ordinal_script(results: Results) -> str:
    """The R script, with the columns of this study's factors between people."""
    names = {name for frozen in results.designs.values() for name in frozen["design"]["between"]}
    columns = {f"{name}_" if name in COLUMNS["participants"] else name for name in names}
    quoted = ", ".join(json.dumps(name) for name in sorted(columns) if name in results.participants)
    script = resources.files(__package__).joinpath("ordinal.R").read_text("utf-8")
    return script.replace("factors <- character()", f"factors <- c({quoted})") if quoted else script


def write_export(results: Results, folder: Path, file_format: str = "csv") -> list[str]:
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
    """A list of people to pay must not give way to bots, to nobody, or to another study's."""
    if not file.is_file():
        return
    people = {line for line in file.read_bytes().split() if not line.startswith(b"bot-")}
    if people and (simulated or people.isdisjoint(approval_list(ids).split())):
        raise UnalikeError(
            f"{file} lists {counted(len(people), 'id')} that would be lost. Choose another name."
        )


def approval_list(ids: Iterable[str]) -> bytes:
    """One id a line, as bulk approval takes them. Only a possible formula gains an apostrophe."""
    given = pl.DataFrame({"id": list(ids)}, {"id": pl.String})
    is_plain = given["id"].str.contains(r"^-[\w.-]*$")
    lines = given["id"].zip_with(is_plain, spreadsheet_safe(given)["id"])
    return "".join(f"{line}\n" for line in lines).encode()
