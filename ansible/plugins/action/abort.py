"""Aborts every run on a machine, and with `wait` sees it home."""

import time

from ..plugin_utils.errors import NoAnswer, Refusal
from ..plugin_utils.step import HOUR, Result, Step, failure

GAP = 10


class ActionModule(Step):
    def perform(self) -> Result:
        machine = self.machine()
        is_aborted = self.arguments.get("is_aborted", False)
        deadline = time.monotonic() + (self.settings.patience or HOUR / 4)
        while True:
            try:
                if not is_aborted:
                    machine.abort()
                    is_aborted = True
                if not self.arguments["wait"] or not machine.look().is_in_trial:
                    return {"changed": True, "is_aborted": True}
                reason = "it is still in a trial. Reboot it."
            except Refusal as refusal:
                return failure(str(refusal))
            except NoAnswer as silence:
                reason = str(silence)
            if not self.arguments["wait"]:
                return {"is_aborted": False}
            if time.monotonic() > deadline:
                if is_aborted:
                    return failure(f"it was aborted, but has not come home: {reason}")
                return failure(f"its run may still be going: {reason}\nAbort again once that is mended.")
            self.sleep(min(GAP, self.settings.poll))
