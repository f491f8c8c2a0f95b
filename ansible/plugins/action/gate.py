"""Lets machines start only if none has failed its check."""

from ..plugin_utils.step import Result, Step


class ActionModule(Step):
    def perform(self) -> Result:
        campaign = self.campaign
        prepared = self.variables["ansible_play_hosts"]
        records = [campaign.record(name) for name in prepared]
        first_names: dict[str, str] = {}
        for record in records:
            first_name = first_names.setdefault(record.boot_id, record.name)
            if record.boot_id and first_name != record.name:
                record.is_refused = True
                record.has_results = False
                record.trouble = f"it is the same machine as {first_name}. Take one out of the inventory."
                campaign.save(record)
        refused = [name for name in self.variables["ansible_play_hosts_all"] if name not in prepared]
        refused += [record.name for record in records if record.is_refused]
        if refused:
            self.say(f"Nothing will be started, because of: {', '.join(refused)}")
        self.say(f"What `bootsift check` said is in {campaign.directory / 'checks'}")
        away = [record.name for record in records if record.is_away]
        # Ansible warns of a group that is empty.
        return {"open": not refused, "first": away or [records[0].name]}
