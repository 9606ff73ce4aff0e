"""What a cloned repository's settings may not decide."""


class UserOnly:
    """Marks a setting that could reach a host or a file outside the repository. A project cannot set it."""
