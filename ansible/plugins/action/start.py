"""Starts the plan on a machine, unless it has been started there."""

from ..plugin_utils.errors import NoAnswer, Refusal
from ..plugin_utils.progress import advance, is_pending
from ..plugin_utils.step import Result, Step


class ActionModule(Step):
    def perform(self) -> Result:
        campaign = self.campaign
        record = campaign.record(self.name)
        if record.run is not None or not is_pending(record, self.arguments["may_start"]):
            return {}
        try:
            advance(campaign, self.machine(campaign.contents()), record, self.arguments["may_start"])
        except Refusal as refusal:
            record.trouble = str(refusal)
        except NoAnswer:
            pass  # The first reboot can cut off the answer. The next task finds out, and tries again.
        campaign.save(record)
        return {"changed": record.is_away}
