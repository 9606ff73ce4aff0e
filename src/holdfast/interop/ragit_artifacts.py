"""RAGit's artifacts: what it drew from a session's transcript, and keeps out of git until it is promoted."""

from holdfast.formats.payload import load_json
from holdfast.interop.import_batch import ImportBatch, IncomingRecord, invalid
from holdfast.interop.ragit_sessions import LESSON_KINDS
from holdfast.interop.source import SourceFolder
from holdfast.model.limits import PAYLOAD_BYTES
from holdfast.model.promotion import session_sources
from holdfast.model.records import Record, Source, derived_id

_FOLDER = ".ragit/artifacts"


def add_artifacts(batch: ImportBatch, source: SourceFolder) -> None:
    """A reviewed artifact as a local record, and one that was only captured as a candidate for that scope."""
    for origin in source.names(_FOLDER, ".json"):
        with batch.omissions.trying(origin):
            given = load_json(source.read(origin, PAYLOAD_BYTES) or b"", "it")
            texts = {key: v for key, v in given.items() if isinstance(v, str)} if isinstance(given, dict) else {}
            if not texts.get("title") or not (body := texts.get("summary") or texts.get("text")):
                raise invalid("it is not a RAGit artifact")
            status, kind = texts.get("status", "captured"), texts.get("kind", "")
            if texts.get("artifactScope") == "harness":
                batch.omissions.add(origin, "Holdfast has no counterpart to a test harness's artifacts")
            elif status not in ("captured", "reviewed"):
                batch.omissions.add(origin, f"it is {status}")
            else:
                paths = given.get("relatedPaths")
                record = Record(
                    id=derived_id(f"ragit:{texts.get('artifactId') or origin}"),
                    kind=LESSON_KINDS.get(kind, "fact"),
                    title=texts["title"],
                    body=body,
                    status="active" if status == "reviewed" else "candidate",
                    scope="local",
                    tags=[kind] if kind else [],
                    sources=session_sources(texts.get("sourceSessionId"), texts.get("sourceHeadSha"))
                    or [Source("document", origin)],
                    created=texts.get("createdAt"),
                    applies=list(map(str, paths)) if paths and isinstance(paths, list) else None,
                )
                batch.records.append(IncomingRecord(origin, record, reviewed=status == "reviewed"))
