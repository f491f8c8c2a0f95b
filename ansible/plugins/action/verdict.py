"""Fails for a machine that is in trouble, so that Ansible names it and exits with an error."""

from ..plugin_utils.step import Result, Step, failure


class ActionModule(Step):
    def perform(self) -> Result:
        trouble = self.campaign.record(self.name).trouble
        return failure(trouble) if trouble else {}
