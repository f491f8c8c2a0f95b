"""The ways in which a step ends badly. Each message names its cause and the way out."""


class BadInput(Exception):
    """A setting, or a file on the controller, is wrong."""


class Refusal(Exception):
    """A machine gave a clear no. Asking again would not help."""


class NoAnswer(Exception):
    """A machine was not reached, or its command broke off, as happens at every reboot."""
