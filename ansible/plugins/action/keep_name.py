"""Replaces a machine's name by the same text as a fact, which Ansible never templates."""

from ..plugin_utils.step import Result, Step


class ActionModule(Step):
    supports_check_mode = True

    def perform(self) -> Result:
        return {"ansible_facts": {"inventory_hostname": self.name}}
