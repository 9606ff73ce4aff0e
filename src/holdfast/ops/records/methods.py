"""The Python methods of this group."""

from holdfast.ops.method import method
from holdfast.ops.records.add import Add, add
from holdfast.ops.records.approve import Approve, approve
from holdfast.ops.records.archive import Archive, archive
from holdfast.ops.records.edit import Edit, edit
from holdfast.ops.records.forget import Forget, forget
from holdfast.ops.records.history import History, history
from holdfast.ops.records.inbox import Inbox, inbox
from holdfast.ops.records.listing import ListRecords, list_
from holdfast.ops.records.promote import Promote, promote
from holdfast.ops.records.propose import Propose, propose
from holdfast.ops.records.reject import Reject, reject
from holdfast.ops.records.restore import Restore, restore
from holdfast.ops.records.show import Show, show
from holdfast.ops.records.supersede import Supersede, supersede


class RecordsMethods:
    """Propose, review and retire records."""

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
