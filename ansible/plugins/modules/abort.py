DOCUMENTATION = """
module: abort
short_description: Abort all of a machine's runs
description: A step of this collection's playbooks, and not for use in others.
options:
  wait:
    description: Whether to keep trying, until the machine is home.
    type: bool
    required: true
  is_aborted:
    description: Whether an earlier task has aborted its runs, so that only the wait is left.
    type: bool
    default: false
"""
