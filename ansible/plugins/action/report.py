"""Writes the one report, from all that the campaign has collected."""

import subprocess

from ..plugin_utils.step import Result, Step, failure


class ActionModule(Step):
    def perform(self) -> Result:
        campaign = self.campaign
        records = [record for record in campaign.records() if record.has_results]
        if not records:
            self.say("No machine has results, so there is no report.")
            return {}
        files = [str(campaign.report_file(each.name).relative_to(campaign.directory)) for each in records]
        command = [self.settings.controller_binary, "compare", *files, "--output", self.settings.report]
        compared = subprocess.run(
            command, cwd=campaign.directory, umask=0o077, capture_output=True, text=True, errors="replace"
        )
        if compared.returncode != 0:
            # This failure ends the playbook, before the task that would name them.
            troubles = [f"\n{each.name}: {each.trouble}" for each in campaign.records() if each.trouble]
            return failure(
                f"the results are kept in {campaign.directory / 'machines'}, but `bootsift compare` failed "
                f"on the controller: {compared.stderr.strip()}{''.join(troubles)}"
            )
        self.say(f"The report is {campaign.directory / self.settings.report}")
        self.say(f"It covers: {', '.join(record.name for record in records)}")
        return {"changed": True}
