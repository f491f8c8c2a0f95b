"""Opens the campaign on the controller, or finds it again."""

import hashlib

from ..plugin_utils.bundle import Bundle
from ..plugin_utils.campaign import Contents, private_file
from ..plugin_utils.errors import BadInput
from ..plugin_utils.step import Result, Step


class ActionModule(Step):
    def perform(self) -> Result:
        settings, campaign = self.settings, self.campaign
        bundle = Bundle(settings.plan, settings.files, settings.results)
        _ = settings.controller_binary  # Its absence must not wait for the morning.
        identity = hashlib.sha256(ascii([settings.campaign, bundle.digest()]).encode()).hexdigest()[:16]
        contents = Contents(identity, settings.plan.name, bundle.runs_as_another_user)
        campaign.create()
        is_new = not campaign.is_packed() or campaign.contents() != contents
        if is_new and campaign.has_begun():
            raise BadInput(
                f"the plan or its files have changed since the campaign '{settings.campaign}' began. To "
                f"carry on with it, put back those in {campaign.archive}. To measure the new plan, name a "
                "new bootsift_campaign."
            )
        if is_new:
            campaign.forget()
            with private_file(campaign.archive) as archive:
                bundle.write(archive)
            campaign.set_contents(contents)
        self.say(f"The campaign '{settings.campaign}' is in {campaign.directory}")
        self.say(f"Its files are: {', '.join(bundle.names())}")
        return {"changed": is_new}
