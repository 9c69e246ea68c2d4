"""The ways in which a problem can have no answer."""


class InfeasibleError(ValueError):
    """No coefficients meet the constraint."""


class UnboundedError(ValueError):
    """The objective has no lower bound."""


class TooLargeError(ValueError):
    """The problem is beyond the size that the oracle handles."""


class CertificationError(RuntimeError):
    """The oracle could not prove its answer optimal."""
