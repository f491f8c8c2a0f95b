"""Makes a machine ready to start, or finds that it has started already."""

from ..plugin_utils.campaign import Record, write_private
from ..plugin_utils.errors import NoAnswer, Refusal
from ..plugin_utils.machine import Look, Machine
from ..plugin_utils.progress import take_in
from ..plugin_utils.step import HOUR, Result, Step


class ActionModule(Step):
    def perform(self) -> Result:
        self.settings.check()
        campaign = self.campaign
        # An upload or an install may well outlast a short patience.
        machine = self.machine(campaign.contents(), time_limit=HOUR)
        record = campaign.record(self.name)
        record.boot_id = ""
        record.is_refused = False
        if not record.is_collected:
            record.trouble = ""
        changed = False
        try:
            look = machine.look()
            record.boot_id = look.boot_id
            if look.run is None and record.run is None and not look.is_aborted:
                changed = self._make_ready(machine, record, look)
            else:
                self._find_again(machine, record, look)
        except Refusal as refusal:
            self._refuse(record, str(refusal))
        except NoAnswer as silence:
            if record.run is not None or (record.has_passed_check and campaign.has_begun()):
                # It may be in the middle of a reboot.
                record.is_away = not record.is_collected
            else:
                self._refuse(record, f"it could not be checked: {silence}")
        campaign.save(record)
        return {"changed": changed}

    def _make_ready(self, machine: Machine, record: Record, look: Look) -> bool:
        record.has_passed_check = record.is_away = False
        if look.open_runs:
            raise Refusal(
                f"it is busy with run {look.status['run']} ({look.status['name']}), which is not of this "
                "campaign. Wait for that, or abort it."
            )
        if look.is_in_trial:
            raise Refusal("it is still in a trial of an earlier run. Reboot it.")
        package = self.settings.package
        has_installed = package is not None and machine.install(package)
        if not look.has_plan:
            machine.copy_plan(self.campaign.archive)
        write_private(self.campaign.check_file(self.name), machine.check())
        record.has_passed_check = True
        return has_installed or not look.has_plan

    def _find_again(self, machine: Machine, record: Record, look: Look) -> None:
        """Trouble with a run that was started is no reason to hold back the other machines."""
        try:
            take_in(self.campaign, machine, record, look)
        except Refusal as refusal:
            record.trouble = str(refusal)
        if record.is_collected:
            self.say_of_machine(f"run {record.run} had already ended, and is not started again")

    def _refuse(self, record: Record, reason: str) -> None:
        record.is_refused = True
        record.trouble = reason
        self.say_of_machine(reason)
