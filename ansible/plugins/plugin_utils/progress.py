"""Takes one machine through its part of a campaign: start, look, collect."""

from .campaign import Campaign, Record, write_private
from .errors import Refusal
from .machine import Look, Machine, parse_json

NEW_CAMPAIGN = "To measure it again, name a new bootsift_campaign."


def advance(campaign: Campaign, machine: Machine, record: Record, may_start: bool) -> Look:
    """Does what can be done now, and updates the record. It is safe to repeat, and to cut off anywhere."""
    look = machine.look()
    if look.run is None and record.run is None and may_start:
        campaign.begin()
        record.is_away = True
        campaign.save(record)
        look = machine.start()
    take_in(campaign, machine, record, look)
    return look


def take_in(campaign: Campaign, machine: Machine, record: Record, look: Look) -> None:
    """Updates the record from a look, and collects a run that has ended."""
    if look.run is None:
        record.is_away = False
        if record.run is not None and not record.is_collected:
            raise Refusal(f"its run {record.run} is gone from the machine. {NEW_CAMPAIGN}")
        if record.run is None and look.is_aborted:
            raise Refusal(f"the campaign was aborted before its turn. {NEW_CAMPAIGN}")
        return
    campaign.begin()
    record.run = look.run
    record.is_away = True
    if look.run not in look.open_runs:
        collect(campaign, machine, record, look.run, look.is_in_trial and not look.open_runs)
        return
    record.seconds_left = look.status["seconds_left"]
    record.is_collected = False
    record.trouble = ""
    if look.status["state"] == "paused":
        raise Refusal(
            f"run {look.status['run']} is paused: {look.status['activity']}. Then run this command again."
        )


def collect(campaign: Campaign, machine: Machine, record: Record, run: int, is_in_trial: bool) -> None:
    text = machine.report(run)
    report = parse_json(text)
    if report["state"] not in ("done", "failed", "aborted"):
        return  # `bootsift continue` has just set it going again.
    write_private(campaign.report_file(record.name), text)
    record.is_away = False
    record.is_collected = True
    record.has_results = any(config["samples"] for config in report["configs"])
    troubles = []
    if report["state"] == "failed":
        troubles.append(f"run {run} failed: {report['reason']}")
    if report["state"] == "aborted":
        troubles.append(f"run {run} was aborted. {NEW_CAMPAIGN}")
    if is_in_trial:
        troubles.append("It is still in a trial, and any reboot takes it home.")
    record.trouble = " ".join(troubles)


def is_pending(record: Record, may_start: bool) -> bool:
    """Whether this command has more to do for the machine."""
    return not (record.trouble or record.is_collected) and (record.is_away or may_start)
