"""Errors that are the input's fault. Each says where, what, and what to do about it."""


class SplatevalError(Exception):
    """A problem that the user can fix. Commands print it without a traceback and exit with 2."""


class InputError(SplatevalError, ValueError):
    """A path, option, configuration or array that cannot be used."""


class ImageError(InputError):
    """An image that cannot be read, or a pair that cannot be compared."""


class NotApplicableError(InputError):
    """A metric that is not defined for these images. Other metrics may still be."""


class WeightsError(SplatevalError):
    """Network weights that are missing or wrong."""


class StorageError(SplatevalError):
    """Stored results that cannot be read or written."""


class DeviceError(SplatevalError):
    """A device or cluster that cannot do the work."""
