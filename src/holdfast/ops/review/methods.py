"""The Python methods of this group."""

from holdfast.ops.method import method
from holdfast.ops.review.audit import Audit, audit
from holdfast.ops.review.feedback import Feedback, feedback


class ReviewMethods:
    """Help a person judge what is kept."""

    audit = method(Audit, audit)
    feedback = method(Feedback, feedback)
