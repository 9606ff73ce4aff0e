"""The Python API: one method for each operation, with the command's name in snake case."""

import os
import sys

from holdfast.index.caches import Caches
from holdfast.model.actor import detect_actor, parse_actor
from holdfast.ops.add import Add, add
from holdfast.ops.approve import Approve, approve
from holdfast.ops.archive import Archive, archive
from holdfast.ops.attach import Attach, attach
from holdfast.ops.audit import Audit, audit
from holdfast.ops.check import Check, check
from holdfast.ops.config import Config, config
from holdfast.ops.confirm import Confirm, confirm
from holdfast.ops.context_pack import ContextPack, context_pack
from holdfast.ops.core import Core, core
from holdfast.ops.core_check import CoreCheck, core_check
from holdfast.ops.core_index import CoreIndex, core_index
from holdfast.ops.core_read import CoreRead, core_read
from holdfast.ops.core_write import CoreWrite, core_write
from holdfast.ops.demo import Demo, demo
from holdfast.ops.describe import Describe, describe
from holdfast.ops.detach import Detach, detach
from holdfast.ops.doctor import Doctor, doctor
from holdfast.ops.edit import Edit, edit
from holdfast.ops.eval_ import Eval, eval_
from holdfast.ops.export import Export, export
from holdfast.ops.feedback import Feedback, feedback
from holdfast.ops.forget import Forget, forget
from holdfast.ops.gc import Gc, gc
from holdfast.ops.history import History, history
from holdfast.ops.hub_index import HubIndex, hub_index
from holdfast.ops.hub_query import HubQuery, hub_query
from holdfast.ops.hub_remove import HubRemove, hub_remove
from holdfast.ops.hub_status import HubStatus, hub_status
from holdfast.ops.hub_token_create import HubTokenCreate, hub_token_create
from holdfast.ops.hub_token_list import HubTokenList, hub_token_list
from holdfast.ops.hub_token_revoke import HubTokenRevoke, hub_token_revoke
from holdfast.ops.import_ import Import, import_
from holdfast.ops.inbox import Inbox, inbox
from holdfast.ops.ingest import Ingest, ingest
from holdfast.ops.init import Init, init
from holdfast.ops.install import Install, install
from holdfast.ops.list_ import ListRecords, list_
from holdfast.ops.log import Log, log
from holdfast.ops.method import method
from holdfast.ops.promote import Promote, promote
from holdfast.ops.propose import Propose, propose
from holdfast.ops.query import Query, query
from holdfast.ops.recall import Recall, recall
from holdfast.ops.reject import Reject, reject
from holdfast.ops.restore import Restore, restore
from holdfast.ops.show import Show, show
from holdfast.ops.status import Status, status
from holdfast.ops.supersede import Supersede, supersede
from holdfast.ops.sync import Sync, sync
from holdfast.ops.threads import Threads, threads
from holdfast.ops.undo import Undo, undo
from holdfast.ops.uninstall import Uninstall, uninstall
from holdfast.ops.why import Why, why
from holdfast.ops.wrap import Wrap, wrap
from holdfast.workspace import Workspace, existing_folder


class Holdfast:
    """An open workspace. It keeps the model warm, and each call sees the files as they are then."""

    def __init__(self, path: str | os.PathLike[str] = ".", *, actor: str | None = None) -> None:
        self._folder = existing_folder(path)
        terminal = sys.stdin is not None and not sys.stdin.closed and sys.stdin.isatty()
        self._actor = parse_actor(actor) if actor else detect_actor(os.environ, terminal=terminal)
        self._caches = Caches()

    def __repr__(self) -> str:
        return f"Holdfast({str(self._folder)!r}, actor={str(self._actor)!r})"

    def __enter__(self) -> "Holdfast":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the model and the index. A later call loads them again."""
        self._caches = Caches()

    def _workspace(self) -> Workspace:
        return Workspace(self._folder, self._actor, caches=self._caches)

    wrap = method(Wrap, wrap)
    recall = method(Recall, recall)
    threads = method(Threads, threads)

    query = method(Query, query)
    search = query
    context_pack = method(ContextPack, context_pack)
    ingest = method(Ingest, ingest)
    eval = method(Eval, eval_)

    add = method(Add, add)
    propose = method(Propose, propose)
    promote = method(Promote, promote)
    inbox = method(Inbox, inbox)
    list = method(ListRecords, list_)
    show = method(Show, show)
    history = method(History, history)
    approve = method(Approve, approve)
    reject = method(Reject, reject)
    edit = method(Edit, edit)
    supersede = method(Supersede, supersede)
    archive = method(Archive, archive)
    restore = method(Restore, restore)
    forget = method(Forget, forget)

    audit = method(Audit, audit)
    feedback = method(Feedback, feedback)

    why = method(Why, why)
    check = method(Check, check)
    confirm = method(Confirm, confirm)

    core = method(Core, core)
    core_read = method(CoreRead, core_read)
    core_write = method(CoreWrite, core_write)
    core_index = method(CoreIndex, core_index)
    core_check = method(CoreCheck, core_check)
    attach = method(Attach, attach)
    detach = method(Detach, detach)

    log = method(Log, log)
    undo = method(Undo, undo)

    sync = method(Sync, sync)
    import_ = method(Import, import_)
    export = method(Export, export)

    hub_index = method(HubIndex, hub_index)
    hub_query = method(HubQuery, hub_query)
    hub_remove = method(HubRemove, hub_remove)
    hub_status = method(HubStatus, hub_status)
    hub_token_create = method(HubTokenCreate, hub_token_create)
    hub_token_list = method(HubTokenList, hub_token_list)
    hub_token_revoke = method(HubTokenRevoke, hub_token_revoke)

    install = method(Install, install)
    uninstall = method(Uninstall, uninstall)

    init = method(Init, init)
    status = method(Status, status)
    doctor = method(Doctor, doctor)
    config = method(Config, config)
    describe = method(Describe, describe)
    gc = method(Gc, gc)
    demo = method(Demo, demo)
