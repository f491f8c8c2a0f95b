"""Shows a machine's `bootsift status`."""

from ..plugin_utils.errors import NoAnswer, Refusal
from ..plugin_utils.step import Result, Step


class ActionModule(Step):
    supports_check_mode = True

    def perform(self) -> Result:
        try:
            self.say_of_machine(self.machine().status().rstrip())
        except Refusal as refusal:
            self.say_of_machine(str(refusal))
        except NoAnswer as silence:
            self.say_of_machine(f"no status, as during a reboot: {silence}")
        return {}
