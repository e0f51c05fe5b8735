"""A run's Description, which acton shares with the user who types notes in it."""

from difflib import SequenceMatcher

from acton_platform.tracking import tags
from acton_platform.tracking.run_store import RunRecord

LONGEST_TAG = 8000


def describe(record: RunRecord, *versions: str) -> None:
    """Replaces acton's last text by the first of `versions` that fits. Lines that a user typed go above it."""
    now = record.refreshed().tags
    notes = _added_lines(now.get(tags.OWN_DESCRIPTION, ""), now.get(tags.DESCRIPTION, ""))
    for text in (version.strip() for version in (*versions, "")):
        if len(whole := "\n\n".join(filter(None, [notes, text]))) <= LONGEST_TAG:
            return record.log({tags.DESCRIPTION: whole, tags.OWN_DESCRIPTION: text})


def _added_lines(before: str, after: str) -> str:
    lines = after.splitlines()
    edits = SequenceMatcher(None, before.splitlines(), lines, autojunk=False).get_opcodes()
    added = ("\n".join(lines[start:end]).strip("\n") for edit, _, _, start, end in edits if edit != "equal")
    return "\n\n".join(filter(None, added))
