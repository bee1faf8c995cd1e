"""Bad input that one setting cures. Only the command line calls that setting by a flag."""

from agentkit.errors import InputError


class SettingError(InputError):
    def __init__(self, message: str, option: str) -> None:
        super().__init__(message)
        self.option = option
