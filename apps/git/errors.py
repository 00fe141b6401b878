"""Each message says what happened and what to do next, and can be shown as it is."""


class GitError(Exception):
    pass


class NoGit(GitError):
    pass


class NotARepository(GitError):
    pass


class NoCommit(GitError):
    pass


class NoIdentity(GitError):
    pass


class NoRemote(GitError):
    pass


class NoGh(GitError):
    pass


class UnsafePath(GitError):
    pass


class Refused(GitError):
    """It would have forced a branch, or touched one that is not Waggle's."""
