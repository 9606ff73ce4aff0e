"""Propose, review and retire records."""

TITLE = "Records"
COMMANDS: dict[str, str] = {
    "add": "add:add",
    "propose": "propose:propose",
    "promote": "promote:promote",
    "inbox": "inbox:inbox",
    "list": "listing:list_",
    "show": "show:show",
    "history": "history:history",
    "approve": "approve:approve",
    "reject": "reject:reject",
    "edit": "edit:edit",
    "supersede": "supersede:supersede",
    "archive": "archive:archive",
    "restore": "restore:restore",
    "forget": "forget:forget",
}
