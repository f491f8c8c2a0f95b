"""Waits until a machine's run has ended, and collects it. Or gives the machine up."""

import time

from ..plugin_utils.campaign import Record
from ..plugin_utils.errors import NoAnswer, Refusal
from ..plugin_utils.progress import advance, is_pending
from ..plugin_utils.step import HOUR, Result, Step

SHORTEST_GAP = 60
TRY_AGAIN = "Once that is mended, the same command collects its results."


class ActionModule(Step):
    def perform(self) -> Result:
        record = self.campaign.record(self.name)
        if not is_pending(record, self.arguments["may_start"]):
            return {}
        try:
            self._follow(record)
        except Refusal as refusal:
            record.trouble = str(refusal)
        self.campaign.save(record)
        if record.trouble:
            self.say_of_machine(record.trouble)
        return {"changed": record.is_collected}

    def _follow(self, record: Record) -> None:
        campaign, settings, may_start = self.campaign, self.settings, self.arguments["may_start"]
        machine = self.machine(campaign.contents())
        heard = moved = time.monotonic()
        position = ""
        while True:
            gap: float = SHORTEST_GAP
            try:
                look = advance(campaign, machine, record, may_start)
            except NoAnswer as silence:
                # A trial's kernel may have no network, so silence is to be expected while the run lasts.
                patience = settings.patience or record.seconds_left + HOUR
                if time.monotonic() - heard > patience:
                    raise Refusal(f"it never came back: {silence}\n{TRY_AGAIN}") from silence
                gap = min(gap, patience)
            else:
                if not is_pending(record, may_start):
                    return
                heard = time.monotonic()
                if position != look.position:
                    position, moved = look.position, heard
                    self.say_of_machine(position)
                    campaign.save(record)
                if heard - moved > settings.stall:
                    raise Refusal(f"it answers, but is stuck at {position}. {TRY_AGAIN}")
                gap = max(gap, record.seconds_left / 2)
            self.sleep(min(gap, settings.poll))
