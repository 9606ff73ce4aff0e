"""The Python methods of this group."""


class ReviewMethods:
    """Help a person judge what is kept."""
