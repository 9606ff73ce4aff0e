"""Help a person judge what is kept."""

TITLE = "Review"
COMMANDS = {"audit": "audit:audit", "feedback": "feedback:feedback"}
