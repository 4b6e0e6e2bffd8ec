"""Which code a kept table stands for: the code that made it, any that was vouched for, or else the first that asks.

A manifest's `code` lists those stamps. `vouched` holds the studies as they were at `asrlib vouch`, until the table
is next asked for, as only then is its function known.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from asrlib.errors import UserError
from asrlib.files import paths
from asrlib.files.study_code import Code, studies_now
from asrlib.store import notes
from asrlib.store.csv_tables import CsvTable, csv_tables
from asrlib.store.finding import Store, folders_like, stores_for
from asrlib.store.folders import Manifest, StoredRun


def made_by(code: Code, tables: Sequence[StoredRun], own: Path) -> list[StoredRun]:
    """Those of the tables that stand for this code."""
    return [table for table in tables if _stands_for(code, table, own)]


def note_current(table: StoredRun, editions: Sequence[StoredRun], own: Path) -> None:
    """So that `vouch` never revives what other code made before."""
    question = ["outdated", str(own), table.folder.parent.name]
    known = notes.recall(question) or []
    outdated = set(known).union(*(_stamps(each)["code"] for each in editions)) - set(_stamps(table)["code"])
    if sorted(outdated) != known:
        notes.remember(question, sorted(outdated))


def vouch(name: str, store: Store = None) -> list[StoredRun]:
    """Lets the present code stand for the tables of this name, but for those that were outdated before the edit."""
    stores = stores_for(store)
    kept = [*folders_like("*/table_*", stores), *(table for each in stores for table in csv_tables(each))]
    if name not in (names := sorted({table.folder.parent.name for table in kept})):
        raise UserError(f"There is no kept table named {name!r}. There are: {', '.join(names) or 'none'}.")
    outdated, latest = set(notes.recall(["outdated", str(stores[-1]), name]) or []), {}
    for table in sorted(kept, key=lambda each: (_is_in(each, stores[-1]), each.folder.stat().st_mtime)):
        if table.folder.parent.name == name and outdated.isdisjoint(_stamps(table)["code"]):
            manifest = table.manifest()
            latest[table.folder.name.partition("-")[0], manifest.get("method", 1)] = table
    vouched = " ".join(studies_now())
    for table in latest.values():
        _record(table, _stamps(table) | {"vouched": vouched}, in_manifest=True)
    return list(latest.values())


def _stands_for(code: Code, table: StoredRun, own: Path) -> bool:
    stamps, manifest = _stamps(table), table.manifest()
    # Reading writes to no store but the user's own, and to the published one only to complete a vouch.
    may_write = _is_in(table, own) and (bool(manifest.get("vouched")) or not _is_in(table, paths.published_store()))
    if code.stamp not in stamps["code"]:
        covered = code.studies.issubset(stamps["vouched"].split()) if stamps["vouched"] else not stamps["code"]
        if not covered:
            return False
        _record(table, {"code": [*stamps["code"], code.stamp], "vouched": ""}, in_manifest=may_write)
    elif stamps["vouched"] or (may_write and manifest.get("vouched")):
        _record(table, stamps | {"vouched": ""}, in_manifest=may_write)
    return True


def _stamps(table: StoredRun) -> Manifest:
    manifest = table.manifest()
    return notes.recall(_about(table)) or {"code": manifest.get("code", []), "vouched": manifest.get("vouched", "")}


def _record(table: StoredRun, stamps: Manifest, *, in_manifest: bool) -> None:
    if in_manifest and not isinstance(table, CsvTable):
        with suppress(UserError):  # the store is read-only
            table.amend(stamps)
    if _stamps(table) != stamps:
        notes.remember(_about(table), stamps)


def _about(table: StoredRun) -> object:
    return ["stamps", str(table.folder.resolve()), table.manifest()]


def _is_in(table: StoredRun, store: Path) -> bool:
    return table.folder.resolve().is_relative_to(store.resolve())
